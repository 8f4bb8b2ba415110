"""Events of runs that write into the project: plans, gates, red tests and review rounds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.state import Run


@event("plan_moved")
class PlanMoved(NamedTuple):
    step: str
    state: Literal["", "submitted", "approved"]  # empty after a rejection

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if not self.state:
            progress.repeats["plan"] += 1
        progress.plan = self.state
        progress.retries["missing"] = 0


@event("held_back")
class HeldBack(NamedTuple):
    """The engine objects to a writer's handoff, having run its gates."""

    step: str
    reason: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.objection = self.reason
        progress.objection_count = progress.objection_count + 1


@event("took_over")
class TookOver(NamedTuple):
    """The last writer of its kind may now mend its finished siblings' files."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].takes_over = True


@event("seen_red")
class SeenRed(NamedTuple):
    """These tests were seen to fail, so they are frozen."""

    files: list[str]
    command: str

    def apply(self, run: Run, at: float) -> None:
        run.frozen = sorted({*run.frozen, *self.files})
        run.test_command = self.command


@event("thawed")
class Thawed(NamedTuple):
    """These tests are disputed, so their author may change them again."""

    files: list[str]

    def apply(self, run: Run, at: float) -> None:
        run.frozen = [path for path in run.frozen if path not in self.files]


@event("reworked")
class Reworked(NamedTuple):
    """A review's findings go back to the writers, which counts as a repeat for them all."""

    def apply(self, run: Run, at: float) -> None:
        for progress in run.steps.values():
            progress.repeats["review"] += 1
