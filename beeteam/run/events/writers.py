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
        progress.repeats["plan"] += not self.state
        progress.plan, progress.retries["missing"] = self.state, 0


@event("held_back")
class HeldBack(NamedTuple):
    step: str
    reason: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.objection, progress.objection_count = self.reason, progress.objection_count + 1


@event("took_over")
class TookOver(NamedTuple):
    step: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].takes_over = True


@event("seen_red")
class SeenRed(NamedTuple):
    files: list[str]
    command: str

    def apply(self, run: Run, at: float) -> None:
        run.frozen, run.test_command = sorted({*run.frozen, *self.files}), self.command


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
