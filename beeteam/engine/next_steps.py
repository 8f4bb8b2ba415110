"""From report to action. Nothing is filed, posted or changed until the user says so."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from beeteam.engine.request import Request
from beeteam.engine.transaction import LiveRun
from beeteam.report.issues import file_follow_ups
from beeteam.report.model import Report
from beeteam.run.events.user import AskLater
from beeteam.run.question import Question
from beeteam.text import count

KIND = "offer"
FILE, DEVELOP, BOTH, NEITHER = "File issues", "Develop the fixes", "Both", "Neither"


class Sequel(NamedTuple):
    """What follows an answer: lines for the user, and perhaps a run of another recipe."""

    told: Sequence[str] = ()
    recipe: str = ""
    request: Request | None = None


def offer(live: LiveRun, report: Report) -> None:
    run, fixes, follow_ups = live.run, len(report.fixes), len(report.follow_ups)
    if not (run.recipe.offer and run.settings.offer and run.settings.can_ask and (fixes or follow_ups)):
        return
    options = {FILE: f"{count(follow_ups, 'follow-up')} on GitHub"} if follow_ups else {}
    if fixes:
        options[DEVELOP] = f"{count(fixes, 'fix', 'fixes')}, by /team:develop"
    if fixes and follow_ups:
        options[BOTH] = "File, then develop"
    live.record(AskLater(Question(KIND, "Next", "What next?", {**options, NEITHER: "Stop"})))


def take_answer(live: LiveRun, answer: str) -> Sequel:
    told = []
    if answer in (FILE, BOTH):
        with live.released():
            told.append(file_follow_ups(live.folder))
    if answer in (DEVELOP, BOTH):
        return Sequel(told, "develop", Request(from_run=live.run.name, no_team=live.run.session.backend == "subagents"))
    return Sequel(told)
