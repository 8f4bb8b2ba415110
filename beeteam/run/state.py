"""What is known about a run. It is never stored: `events.replay` derives it from the log."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from beeteam.names import PREFIX
from beeteam.run.conditions import flags_named
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe, Step
from beeteam.run.role import Role
from beeteam.run.session import LeadState, Probe, Session
from beeteam.run.settings import Settings

Event = dict[str, Any]
StepState = Literal["waiting", "running", "done", "skipped", "failed"]


@dataclass
class RunStep:
    """Where one step stands."""

    step: Step
    worker: str
    state: StepState = "waiting"
    reason: str = ""
    flags: list[str] = field(default_factory=list)
    started: float = 0
    ended: float = 0
    nudges: int = 0
    bounces: int = 0
    malformed: int = 0
    retried: bool = False
    assignments: list[dict[str, Any]] = field(default_factory=list)
    unassigned: bool = False  # a step with `each` that got no assignment, which no flag can change
    rounds: int = 0  # how often a step with `each` has made steps
    inbox: list[str] = field(default_factory=list)  # from its peers
    read: int = 0  # how much of the inbox was in its brief
    commit: str = ""  # the one that it reviews
    approves: bool = False
    plan: Literal["", "submitted", "approved"] = ""
    rejections: int = 0
    held: str = ""  # why the engine's own checks hold its handoff back
    holds: int = 0  # how often they have
    takes_over: bool = False  # as the last writer of its kind, it may mend its finished siblings' files
    remarks: list[str] = field(default_factory=list)  # what the engine has to say to its workers
    cut_short: bool = False  # its worker handed off with the budget spent
    answers: list[str] = field(default_factory=list)  # what the user told its workers

    @property
    def settled(self) -> bool:
        return self.state in ("done", "skipped", "failed")


@dataclass
class Worker:
    name: str
    step: str
    call: str  # the id of the tool call that spawned it
    label: str
    spawned: float = 0
    confirmed: bool = False
    teammate: bool = False
    agent_id: str = ""
    task_id: str = ""
    session: str = ""
    pid: int = 0
    transcripts: list[str] = field(default_factory=list)  # an old client starts a new one for each turn
    awaits_permission: str = ""
    idle: bool = False
    parked: bool = False  # it waits for the engine or the user, and owes nothing meanwhile
    mail: list[str] = field(default_factory=list)  # for the lead to send it
    continued: bool = False  # after a turn limit
    told_of_tip: bool = False  # that it moved, after this worker had satisfied its gate
    heard_of: float = 0  # when it last was spawned, sent mail, or granted more time
    released: bool = False  # it has nothing left to do
    asked_to_leave: float = 0
    asked_twice: bool = False
    forced_out: bool = False
    left_running: bool = False
    ended: bool = False


@dataclass
class Run:
    name: str
    recipe: ResolvedRecipe
    task: str
    session: Session
    opened: float = 0
    lead_transcripts: list[str] = field(default_factory=list)
    forced: dict[str, bool] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    questions: list[Question] = field(default_factory=list)
    probe: Probe | None = None
    steps: dict[str, RunStep] = field(default_factory=dict)
    workers: dict[str, Worker] = field(default_factory=dict)
    lead: LeadState = field(default_factory=LeadState)
    calls: dict[str, str] = field(default_factory=dict)  # feedback by tool call, so that a repeat gets the same
    changes: dict[str, list[str]] = field(default_factory=dict)  # changed path: the steps running at the time
    head: str = ""  # the commit at which review gates must hold
    moves: int = 0  # how often that has changed
    frozen: list[str] = field(default_factory=list)  # test files that were seen to fail
    test_command: str = ""
    declined: list[str] = field(default_factory=list)  # commands that the user would not have run
    reworks: int = 0
    offer: Question | None = None  # asked once the workers have gone
    paused: str = ""
    over_budget: bool = False
    cancelled: bool = False
    result: str = ""  # set when the report is written
    ended: float = 0
    closed: bool = False

    @property
    def state(self) -> str:
        if self.cancelled:
            return "cancelled"
        return "done" if self.result else "paused" if self.paused or self.over_budget else "running"

    @property
    def held(self) -> bool:
        """Whether the pre-flight, or a question about the whole run, keeps steps from starting."""
        return any(not question.step for question in self.questions) or bool(
            self.probe and self.probe.state != "judged"
        )

    @property
    def flags(self) -> set[str]:
        return {flag for progress in self.steps.values() for flag in progress.flags}

    @property
    def known_flags(self) -> list[str]:
        named = (flags_named(progress.step.when) for progress in self.steps.values())
        return sorted({"performance", "architecture"}.union(*named))

    def role(self, step: str) -> Role:
        return self.recipe.roles[self.steps[step].step.role]

    def ancestors(self, step: str) -> list[str]:
        """Every step that this one depends on, near or far, in the run's order."""
        found: set[str] = set()
        todo = list(self.steps[step].step.after)
        while todo:
            earlier = todo.pop()
            if earlier not in found:
                found.add(earlier)
                todo += self.steps[earlier].step.after
        return [other for other in self.steps if other in found]

    def free_name(self, role: str) -> str:
        used = {*self.session.taken, *self.workers, *(progress.worker for progress in self.steps.values())}
        base = PREFIX + re.sub(r"[^a-z0-9_-]+", "-", role.lower())[:54]
        names = itertools.chain([base], (f"{base}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in used)

    def add_step(self, step: Step) -> None:
        worker = self.free_name(step.role) if step.role and not step.each else ""
        self.steps[step.id] = RunStep(step, worker, commit=self.head)

    def children(self, step: str) -> list[RunStep]:
        return [progress for progress in self.steps.values() if progress.step.parent == step]

    def handed_off(self, step: str) -> bool:
        """A step with `each` has no worker of its own, and is done when its children are settled."""
        return self.steps[step].state == "done" and not self.steps[step].step.each

    def review_gates(self, step: str) -> list[str]:
        gates = self.recipe.gates
        return [name for name in self.steps[step].step.gates if name in gates and gates[name].review]

    def writes(self, step: str) -> bool:
        spec = self.steps[step].step
        return (
            not (self.recipe.read_only or spec.scratch or spec.judges) and bool(spec.role) and self.role(step).can_write
        )

    @property
    def has_writers(self) -> bool:
        return any(map(self.writes, self.steps))

    def needs_plan(self, step: str) -> bool:
        planning = self.recipe.plan_approval and self.writes(step) and self.role(step).plans
        return planning and self.steps[step].plan != "approved"

    def owns(self, step: str) -> list[list[str]]:
        """Lists of patterns, of which a path must match one. None at all leaves it all that no one else owns."""
        progress = self.steps[step]
        owners = self.children(progress.step.parent) if progress.takes_over and progress.step.parent else [progress]
        return [owner.step.owns for owner in owners if owner.step.owns] if progress.step.owns else []
