"""Events that bring a sweep's results back to its author."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.events.transitions import send_back
from beeteam.run.progress_line import ProgressLine
from beeteam.run.state import Run


@event("sweep_questioned")
class SweepQuestioned(NamedTuple):
    """The engine has a question for the author. It waits, since a patch that goes back may make it needless."""

    step: str
    question: str
    about: list[str]

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step].sweep
        if progress:
            progress.question = self.question
            progress.about = self.about


@event("sweep_returned")
class SweepReturned(NamedTuple):
    """The question goes to the worker that wrote the sweep, if it is still there."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        sweep = progress.sweep
        assert sweep
        progress.repeats["sweep"] += 1
        run.to_show.append(ProgressLine(f"{self.step} goes back, after its sweep was run", self.step, "sent back"))
        send_back(run, progress, sweep.question, to_same_worker=True)
        sweep.asked.update(sweep.about)
        sweep.question = ""
        sweep.owes_answer = True
