"""Events that move steps."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.events.transitions import forget_claims, reopen, reopen_later, settle
from beeteam.run.message import TASK_HOOK
from beeteam.run.progress_line import ProgressLine
from beeteam.run.recipe import Step
from beeteam.run.state import Run
from beeteam.run.stored import list_of, one


@event("accepted")
class Accepted(NamedTuple):
    step: str
    summary: str
    flags: Sequence[str] = ()
    cut_short: bool = False
    approves: bool = False
    assignments: Sequence[dict[str, Any]] = ()
    messages: Sequence[Sequence[str]] = ()  # only in older logs: each is a peer's step and the text for it
    findings: Sequence[str] = ()
    verdict: str = ""
    stays: bool = False  # a later step may send the work back, so its worker is kept

    def apply(self, run: Run, at: float) -> None:
        awaits = run.steps[self.step].awaits
        if TASK_HOOK in run.session.hooks and not run.lead.tasks_off:
            awaits.add(TASK_HOOK)
        progress = settle(run, self.step, "done", at, line=self.summary, stays=self.stays or bool(awaits))
        if not progress:
            return
        progress.flags = list(self.flags)
        progress.cut_short = self.cut_short
        progress.assignments = list(self.assignments)
        progress.approves = self.approves
        progress.findings = list(self.findings)
        progress.verdict = self.verdict
        run.back_offs = 0
        for recipient, text in self.messages:
            run.steps[recipient].inbox.append(text)


@event("failed")
class Failed(NamedTuple):
    step: str
    reason: str

    def apply(self, run: Run, at: float) -> None:
        settle(run, self.step, "failed", at, self.reason)


@event("skipped")
class Skipped(NamedTuple):
    step: str
    reason: str
    unassigned: bool = False

    def apply(self, run: Run, at: float) -> None:
        progress = settle(run, self.step, "skipped", at, self.reason)
        if progress:
            progress.unassigned = self.unassigned


@event("handoff_lost")
class HandoffLost(NamedTuple):
    """The stored handoff of a finished step cannot be read."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].state = "failed"
        run.steps[self.step].reason = "its stored handoff cannot be read"


@event("expanded", steps=list_of(Step))
class Expanded(NamedTuple):
    """A step with `each` gets a step for each of its workers."""

    step: str
    steps: list[Step]

    def apply(self, run: Run, at: float) -> None:
        parent = run.steps[self.step]
        made = [step.id for step in self.steps]
        parent.repeats["messages"] = parent.rounds
        parent.rounds += 1
        parent.step = dataclasses.replace(parent.step, after=[*parent.step.after, *made])
        for progress in run.children(self.step):
            progress.read = len(progress.inbox)
        order = list(run.steps)
        for step in self.steps:
            run.add_step(step)
        place = order.index(self.step)
        run.steps = {name: run.steps[name] for name in [*order[:place], *made, *order[place:]]}


@event("claimed")
class Claimed(NamedTuple):
    """A role takes a task that had none."""

    step: str
    role: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if not progress.step.role:
            progress.step = dataclasses.replace(progress.step, role=self.role)
            progress.worker = run.free_name(self.role)


@event("joined")
class Joined(NamedTuple):
    """All the steps that were made from a step with `each` have ended."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].state = "done"


@event("added", renamed={"step": "spec"}, step=one(Step))
class Added(NamedTuple):
    step: Step

    def apply(self, run: Run, at: float) -> None:
        run.add_step(self.step)


@event("reopened")
class Reopened(NamedTuple):
    """The step's work no longer holds, and a new worker does it again."""

    step: str
    reason: str
    cause: str = ""  # the bounded repeat that this counts toward, if any

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if progress.state in ("running", "done", "failed"):
            run.to_show.append(ProgressLine(f"{self.step} is open again: {self.reason}", self.step, "reopened"))
        forget_claims(run, [self.step])
        reopen(run, self.step)
        if self.cause:
            progress.repeats[self.cause] += 1


@event("remarked")
class Remarked(NamedTuple):
    """The engine adds a remark to the step's brief."""

    step: str
    text: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].remarks.append(self.text)


@event("tip_moved")
class TipMoved(NamedTuple):
    head: str

    def apply(self, run: Run, at: float) -> None:
        run.head = self.head
        run.moves = run.moves + 1


@event("told_of_tip")
class ToldOfTip(NamedTuple):
    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].commit = run.head


@event("switched_on")
class SwitchedOn(NamedTuple):
    """A skipped step runs after all, since a later handoff has raised its flag."""

    step: str
    reason: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if progress.state == "skipped":
            progress.state = "waiting"
            progress.reason = ""
            progress.ended = 0
            run.to_show.append(ProgressLine(f"{self.step} runs after all: {self.reason}", self.step, "reopened"))


@event("revived")
class Revived(NamedTuple):
    """A sound handoff came after its step had failed."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].state = "running"


@event("bounced")
class CitationsRefused(NamedTuple):
    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].retries["citations"] += 1


@event("malformed")
class ShapeRefused(NamedTuple):
    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].retries["malformed"] += 1


@event("nudged")
class HandoffMissed(NamedTuple):
    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].retries["missing"] += 1


@event("replied")
class Replied(NamedTuple):
    """A call's answer is kept, so that a repeated event gets the same answer."""

    call: str
    feedback: str

    def apply(self, run: Run, at: float) -> None:
        run.calls[self.call] = self.feedback


@event("tree_changed")
class TreeChanged(NamedTuple):
    paths: list[str]
    steps: list[str]

    def apply(self, run: Run, at: float) -> None:
        for path in self.paths:
            run.changes.setdefault(path, self.steps)


@event("redone")
class Redone(NamedTuple):
    """The user wants the step done again, whatever its condition says, and so all that came after it."""

    step: str
    why: str

    def apply(self, run: Run, at: float) -> None:
        if run.steps[self.step].state == "skipped":
            run.forced[self.step] = True
        redone = [*(child.step.id for child in run.children(self.step)), self.step]
        forget_claims(run, [*redone, *run.descendants(self.step)])
        for name in redone:
            reopen(run, name)
            run.steps[name].repeats.clear()
            if self.why:
                run.steps[name].remarks.append(f"The user has asked for this step to be done again: {self.why}")
        reopen_later(run, self.step, all_of_them=True)
