"""From report to action. Nothing is filed, posted or changed until the user says so."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from beeteam.engine.finishing import applying
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.repo import git, github
from beeteam.report.issues import file_follow_ups
from beeteam.report.model import Report
from beeteam.report.pull_request import posting
from beeteam.run.events.user import AskLater, Say
from beeteam.run.question import Question
from beeteam.text import count

KIND = "offer"
APPLY, COMMIT, LEAVE = "Apply", "Commit on a branch", "Leave it"
FILE, DEVELOP, BOTH, NEITHER = "File issues", "Develop the fixes", "Both", "Neither"
FIX, POST = "Fix the findings", "Post the review"


class Sequel(NamedTuple):
    """What follows an answer: lines for the user, and perhaps a run of another recipe."""

    told: Sequence[str] = ()
    recipe: str = ""
    request: Request | None = None


def follow_report(live: LiveRun, report: Report) -> None:
    """Posts the review if a flag asked for that, and offers what else can work here."""
    run = live.run
    if "--comment" in run.settings.options:
        with live.released():
            posted = posting.post(live.folder)
        live.record(Say(posted.text))
        live.folder.save("unposted", not posted.complete)
    if run.recipe.offer and run.settings.offer and run.settings.can_ask and "--fix" not in run.settings.options:
        options, places = _options(live, report)
        if options:
            last = {LEAVE: f"For later: bee-team apply {run.name}"} if APPLY in options else {NEITHER: "Stop"}
            live.record(AskLater(Question(KIND, "Next", " ".join(["What next?", *places]), {**options, **last})))


def _options(live: LiveRun, report: Report) -> tuple[dict[str, str], list[str]]:
    """At most three, and a sentence for each place outside this machine that one would write to."""
    options, places, fixes = {}, [], count(len(report.fixes), "fix", "fixes")
    if report.proof.patch:
        options[APPLY] = "Put the patch into your working tree. Your own edits stay."
        if git.commit_id(live.base, "HEAD"):
            options[COMMIT] = "Make a new branch with it. Your working tree stays as it is."
    elif live.run.recipe.about == "changes":
        if report.fixes and not why_not_fixable(live):
            options[FIX] = f"{fixes}, by /team:fix"
        if "--comment" not in live.run.settings.options and (pull_request := posting.destination(live.folder)):
            options[POST] = f"One review on {pull_request}"
            places.append(f"A review would be posted on {pull_request}.")
    if report.follow_ups and (repository := github.repository(live.root)):
        options[FILE] = f"{count(len(report.follow_ups), 'follow-up')} on {repository}"
        places.append(f"Issues would be filed in {repository}.")
    if report.fixes and not (report.proof.patch or live.run.recipe.about in ("changes", "bugs")):
        options[DEVELOP] = f"{fixes}, by /team:develop"
        if FILE in options:
            options[BOTH] = "File, then develop"
    return options, places


def why_not_fixable(live: LiveRun) -> str:
    """The fix team works on the working tree, so that must hold the reviewed change."""
    head = live.run.head
    if head and git.git(live.base, "merge-base", "--is-ancestor", head, "HEAD") is None:
        return f"The reviewed commit is not checked out. Check out {head[:12]}, then: /team:fix --from {live.run.name}"
    return "" if live.run.may_run_code else "The change comes from a fork, and running its code was not allowed."


def take_answer(live: LiveRun, question: Question, answer: str) -> Sequel:
    if answer not in question.options:
        return Sequel()
    told = []
    with live.released():
        try:
            if answer in (FILE, BOTH):
                told.append(file_follow_ups(live.folder))
            elif answer == POST:
                told.append(posting.post(live.folder).text)
            elif answer in (APPLY, COMMIT):
                told.append(applying.apply(live.folder) if answer == APPLY else applying.commit(live.folder))
        except Refusal as refusal:
            told.append(str(refusal))
    if answer not in (DEVELOP, BOTH, FIX):
        return Sequel(told)
    return Sequel(told, "fix" if answer == FIX else "develop", request_after(live))


def request_after(live: LiveRun) -> Request:
    return Request(from_run=live.run.name, no_team=live.run.session.backend == "subagents")
