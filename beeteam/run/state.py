"""What is known about a run. It is never stored: `events.replay` derives it from the log."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from beeteam.names import PREFIX
from beeteam.run.abilities import BY_DRIVER, Abilities
from beeteam.run.claims import Bug, Claim, ClientCommand, WorkCopy
from beeteam.run.flow.conditions import flags_named
from beeteam.run.flow.order import reachable
from beeteam.run.message import Message
from beeteam.run.progress_line import ProgressLine
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe, Step
from beeteam.run.role import Role
from beeteam.run.session import LeadState, Probe, Session
from beeteam.run.settings import Settings
from beeteam.run.sweeps import SweepProgress
from beeteam.run.worker import Worker

StepState = Literal["waiting", "running", "done", "skipped", "failed"]


@dataclass(frozen=True)
class Round:
    """A step's patch as it was handed off, with the checks that its lane had then."""

    patch: str
    claims: list[Claim]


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
    # How often its worker's handoff went back, by cause: "missing", "malformed", "citations" or "messages".
    retries: Counter[str] = field(default_factory=Counter)
    repeats: Counter[str] = field(default_factory=Counter)  # how often it was done again, by cause
    replaced: bool = False  # a new worker has taken over after a fault
    assignments: list[dict[str, Any]] = field(default_factory=list)
    unassigned: bool = False  # a step with `each` that got no assignment, which no flag can change
    rounds: int = 0  # how often a step with `each` has made steps
    inbox: list[str] = field(default_factory=list)  # from other workers, and from the user's hooks
    read: int = 0  # how much of the inbox its worker was given
    recalled: bool = False  # it was done, and is open again for a message
    awaits: set[str] = field(default_factory=set)  # the hooks that have yet to pass its handoff
    commit: str = ""  # the one that it reviews
    approves: bool = False
    plan: Literal["", "submitted", "approved"] = ""
    objection: str = ""  # why the engine, having run its gates, does not take its handoff
    objection_count: int = 0
    takes_over: bool = False  # as the last writer of its kind, it may mend its finished siblings' files
    remarks: list[str] = field(default_factory=list)  # what the engine has to say to its workers
    cut_short: bool = False  # its worker handed off with the budget spent
    answers: list[str] = field(default_factory=list)  # what the user told its workers
    findings: list[str] = field(default_factory=list)  # the ids of those in its handoff
    verdict: str = ""
    order: int = 0  # how many steps had ended when this one did
    copy: WorkCopy | None = None
    patch: str = ""  # the snapshot with its worker's changes, less the files of checks
    patches: list[Round] = field(default_factory=list)  # of every round, the latest too
    sweep: SweepProgress | None = None
    sent_back: str = ""  # what the engine said when it last sent the work back
    informed_by: list[str] = field(default_factory=list)  # later steps whose handoffs sent it back
    # Of a step that the engine runs: its process, how often that died, and by lane what it found and what that means.
    pid: int = 0
    crashes: int = 0
    outcomes: dict[str, str] = field(default_factory=dict)
    feedback: dict[str, str] = field(default_factory=dict)

    def outcome(self, lane: str) -> list[str]:
        """Returns the words that `when: {outcome}` can ask for."""
        engines_word = self.outcomes.get(lane) or self.outcomes.get("", "")
        return [word for word in (self.state, self.verdict, engines_word) if word]

    @property
    def settled(self) -> bool:
        return self.state in ("done", "skipped", "failed")

    @property
    def final(self) -> bool:
        """Whether it has ended, and no hook can still object, so that other steps may build on it."""
        return self.settled and not (self.state == "done" and self.awaits)

    @property
    def unread(self) -> list[str]:
        return self.inbox[self.read :]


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
    announced: bool = False
    announcement_unsaid: bool = False  # The lines that announce the run are still in `to_say`.
    to_say: list[str] = field(default_factory=list)  # what the user must hear, in a headless run too
    to_show: list[ProgressLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # from the user, for every worker
    messages: list[Message] = field(default_factory=list)
    calls: dict[str, str] = field(default_factory=dict)  # feedback by tool call, so that a repeat gets the same
    changes: dict[str, list[str]] = field(default_factory=dict)  # changed path: the steps running at the time
    head: str = ""  # the commit at which review gates must hold
    moves: int = 0  # how often that has changed
    frozen: list[str] = field(default_factory=list)  # test files that were seen to fail
    test_command: str = ""
    declined: list[str] = field(default_factory=list)  # commands that the user would not have run
    bugs: dict[str, Bug] = field(default_factory=dict)  # by lane; the lane of a single bug is ""
    claims: list[Claim] = field(default_factory=list)
    declined_gaps: dict[str, str] = field(default_factory=dict)  # the solver's reason, by the finding's id
    refuted: set[str] = field(default_factory=set)
    # By lane: how many handoffs have brought claims or a patch, and how many of them the engine has judged.
    claimed: Counter[str] = field(default_factory=Counter)
    judged: Counter[str] = field(default_factory=Counter)
    client_commands: dict[str, ClientCommand] = field(default_factory=dict)
    endings: int = 0  # how often a step has ended
    closing_questions: list[Question] = field(default_factory=list)  # asked after the report
    paused: str = ""
    resumes_on_input: bool = False  # whether the user's next message ends that pause
    retry_at: float = 0  # when the pause for a rate limit or an overload is over
    back_offs: int = 0  # how many such pauses there were since the last accepted handoff
    over_budget: bool = False
    cancelled: bool = False
    result: str = ""  # set when the report is written
    report_due: bool = False  # the report is written, and has yet to be shown
    ended: float = 0
    closed: bool = False
    damage: list[str] = field(default_factory=list)  # what could not be read of the stored run

    @property
    def state(self) -> str:
        if self.cancelled:
            return "cancelled"
        if self.result:
            return "done"
        if self.paused or self.retry_at or self.over_budget:
            return "paused"
        return "running"

    @property
    def driver(self) -> str:
        return self.session.driver if self.session.id else "hand"

    @property
    def abilities(self) -> Abilities:
        """What the run's driver can do."""
        return BY_DRIVER[self.driver]

    @property
    def is_blocked(self) -> bool:
        """Whether the pre-flight, or a question about the whole run, keeps steps from starting."""
        if self.probe and self.probe.state != "judged":
            return True
        return any(not question.step for question in self.questions)

    @property
    def flags(self) -> set[str]:
        return {flag for progress in self.steps.values() for flag in progress.flags}

    def flags_before(self, step: str) -> set[str]:
        """Returns the flags of the steps that this one comes after."""
        return {flag for earlier in self.ancestors(step) for flag in self.steps[earlier].flags}

    @property
    def known_flags(self) -> list[str]:
        named = (flags_named(progress.step.when) for progress in self.steps.values())
        return sorted({"performance", "architecture"}.union(*named))

    @property
    def visible_steps(self) -> list[str]:
        """The steps that a person is shown. One of the engine's is among them only once it has something to do."""
        idle = ("waiting", "skipped")
        return [name for name, progress in self.steps.items() if not (progress.step.action and progress.state in idle)]

    @property
    def may_run_code(self) -> bool:
        """A fork's code is run only if the user has agreed to that for this run."""
        return not self.recipe.scope.untrusted or "--allow-fork" in self.settings.options

    def judges_users_change(self, step: str) -> bool:
        """Returns whether the step's subject is the user's own change. From a solver on, it is the team's patch."""
        if not self.recipe.on_change:
            return False
        return not any(self.steps[name].step.solves for name in [step, *self.ancestors(step)] if name in self.steps)

    def lane_claims(self, lane: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.lane == lane]

    def lane_sweeps(self, lane: str) -> dict[str, SweepProgress]:
        """Returns the lane's sweeps, by the step that gave each."""
        return {
            name: progress.sweep
            for name, progress in self.steps.items()
            if progress.sweep and progress.step.lane == lane
        }

    def has_claims(self, lane: str) -> bool:
        """Returns whether the lane has a check or a sweep for the engine to run."""
        return bool(self.lane_claims(lane) or self.lane_sweeps(lane))

    def role(self, step: str) -> Role:
        """Returns the step's role, with the further tools that it has in a copy."""
        spec = self.steps[step].step
        role = self.recipe.roles[spec.role]
        if spec.copy and role.tools is not None and self.recipe.copy_tools:
            return replace(role, tools=list(dict.fromkeys([*role.tools, *self.recipe.copy_tools])))
        return role

    def ancestors(self, step: str) -> list[str]:
        """Returns every step that this one depends on, near or far, in the run's order."""
        earlier = reachable(step, lambda name: self.steps[name].step.after)
        return [other for other in self.steps if other in earlier]

    def descendants(self, step: str) -> list[str]:
        """Returns every step that depends on this one, near or far, in the run's order."""
        followers: dict[str, list[str]] = {}
        for name, progress in self.steps.items():
            for earlier in progress.step.after:
                followers.setdefault(earlier, []).append(name)
        later = reachable(step, lambda name: followers.get(name, []))
        return [other for other in self.steps if other in later]

    def free_name(self, role: str) -> str:
        """Returns a name for a worker of the role that neither the run nor its session has used."""
        used = {*self.session.taken, *self.workers, *(progress.worker for progress in self.steps.values())}
        base = PREFIX + re.sub(r"[^a-z0-9_-]+", "-", role.lower())[:54]
        names = itertools.chain([base], (f"{base}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in used)

    def add_step(self, step: Step) -> None:
        worker = ""
        if step.role and not step.each:
            worker = self.free_name(step.role)
        self.steps[step.id] = RunStep(step, worker, commit=self.head)

    def kept_worker(self, step: str) -> Worker | None:
        """Returns the worker of a finished step, if it is still there and has taken no other."""
        worker = self.workers.get(self.steps[step].worker)
        if worker and worker.step == step and worker.state == "parked":
            return worker
        return None

    def children(self, step: str) -> list[RunStep]:
        """Returns the steps that were made from this one's `each`."""
        return [progress for progress in self.steps.values() if progress.step.parent == step]

    def handed_off(self, step: str) -> bool:
        """Returns whether the step has a handoff. The engine's steps have none, nor has one with `each`."""
        progress = self.steps[step]
        return progress.state == "done" and not (progress.step.each or progress.step.action)

    def review_gates(self, step: str) -> list[str]:
        """Returns those of the step's gates that need a reviewer's approval."""
        gates = self.recipe.gates
        return [name for name in self.steps[step].step.gates if name in gates and gates[name].review]

    def writes(self, step: str) -> bool:
        """Returns whether the step's worker may change the user's working tree."""
        spec = self.steps[step].step
        if self.recipe.read_only or spec.scratch or spec.copy or spec.judges or not spec.role:
            return False
        return self.role(step).can_write

    @property
    def has_writers(self) -> bool:
        return any(map(self.writes, self.steps))

    def needs_plan(self, step: str) -> bool:
        """Returns whether the step's writer has yet to get a plan approved."""
        planning = self.recipe.plan_approval and self.writes(step) and self.role(step).plans
        return planning and self.steps[step].plan != "approved"

    def owns(self, step: str) -> list[list[str]]:
        """Returns lists of patterns, of which a path that the step writes must match one.

        A writer with no patterns may write any file that no other writer owns.
        """
        progress = self.steps[step]
        if not progress.step.owns:
            return []
        if progress.takes_over and progress.step.parent:
            return [sibling.step.owns for sibling in self.children(progress.step.parent) if sibling.step.owns]
        return [progress.step.owns]
