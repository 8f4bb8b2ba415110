"""Events of the run as a whole."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.events.workers import ProbeJudged
from beeteam.run.progress_line import ProgressLine
from beeteam.run.recipe import Gate
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.state import Run
from beeteam.run.stored import by_name, dump, load, one


@event("configured")
class Configured(NamedTuple):
    settings: dict[str, Any]  # those that change, by their stored names

    def apply(self, run: Run, at: float) -> None:
        run.settings = load(Settings, {**dump(run.settings), **self.settings})


@event("gates_changed", gates=by_name(Gate))
class GatesChanged(NamedTuple):
    """The user has corrected these gates in the config."""

    gates: dict[str, Gate]

    def apply(self, run: Run, at: float) -> None:
        run.recipe = dataclasses.replace(run.recipe, gates={**run.recipe.gates, **self.gates})


@event("seated", renamed={"session": "seat"}, session=one(Session))
class SessionChanged(NamedTuple):
    session: Session

    def apply(self, run: Run, at: float) -> None:
        is_new_process = run.session.pid != self.session.pid
        is_new_session = is_new_process or run.session.id != self.session.id
        run.session = self.session
        if run.session.transcript not in run.lead_transcripts:
            run.lead_transcripts.append(run.session.transcript)
        run.lead.tools_loaded = []
        if is_new_session:
            run.lead.tasks = {}
            run.lead.tasks_offered = False
            run.lead.tasks_off = False
        if is_new_process:
            run.lead.team = ""
        for progress in run.steps.values():
            if is_new_session:
                progress.awaits.clear()
            if progress.state == "waiting" and progress.worker in run.session.taken:
                progress.worker = run.free_name(progress.step.role)


@event("budget_spent")
class BudgetSpent(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.over_budget = True


@event("paused")
class Paused(NamedTuple):
    reason: str
    quietly: bool = False
    until_input: bool = False  # The user's next message ends the pause.

    def apply(self, run: Run, at: float) -> None:
        run.paused = self.reason
        run.resumes_on_input = self.until_input
        run.retry_at = 0
        if not self.quietly:
            run.to_show.append(ProgressLine(self.reason))


@event("backed_off")
class BackedOff(NamedTuple):
    """The provider turns requests away, so nothing starts or is sent until that time."""

    until: float

    def apply(self, run: Run, at: float) -> None:
        run.retry_at = self.until
        run.back_offs = run.back_offs + 1


@event("back_off_ended")
class BackOffEnded(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.retry_at = 0


@event("resumed")
class Resumed(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.paused = ""
        run.over_budget = False
        run.retry_at = 0
        run.back_offs = 0
        run.lead.repeats = 0


@event("cancelled")
class Cancelled(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        if not run.result:
            run.cancelled = True
        run.questions = []
        run.closing_questions = []
        ProbeJudged().apply(run, at)
        for worker in run.workers.values():  # also those that were kept for a repeat, whose steps are done
            worker.release()
        for progress in run.steps.values():
            progress.awaits.clear()
        run.paused = ""
        run.retry_at = 0
        run.lead.repeats = 0


@event("finished")
class Finished(NamedTuple):
    result: str
    report_due: bool = False

    def apply(self, run: Run, at: float) -> None:
        run.result = self.result
        run.ended = at
        run.report_due = self.report_due
        run.paused = ""
        run.retry_at = 0
        run.lead.repeats = 0


@event("closed")
class Closed(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.closed = True


@event("restarted")
class Restarted(NamedTuple):
    """A run that has its report is under way again, to redo a step."""

    def apply(self, run: Run, at: float) -> None:
        run.result = ""
        run.ended = 0
        run.report_due = False
        run.closed = False
        run.cancelled = False
        run.questions = []
        run.closing_questions = []


@event("damaged")
class Damaged(NamedTuple):
    what: str

    def apply(self, run: Run, at: float) -> None:
        if self.what not in run.damage:
            run.damage.append(self.what)
