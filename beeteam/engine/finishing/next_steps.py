"""From report to action. Nothing is filed, posted or changed until the user says so."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from beeteam.engine.actions import already_mended
from beeteam.engine.finishing import applying, proposing, stored_patch
from beeteam.engine.finishing.taking import Taking
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding
from beeteam.repo import git, github
from beeteam.report import headline
from beeteam.report.issues import file_follow_ups
from beeteam.report.model import Report
from beeteam.report.pull_request import posting
from beeteam.run.events.user import AskLater, Say
from beeteam.run.question import Question
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import count

KIND = "offer"
APPLY = "Apply"
COMMIT = "Commit on a branch"
PROPOSE = "Open a pull request"
LEAVE = "Leave it"
FILE = "File issues"
DEVELOP = "Develop the fixes"
BOTH = "Both"
NEITHER = "Neither"
FIX = "Fix the findings"
POST = "Post the review"
COVER = "Write the missing tests"
PROVE = "Prove my change"
_MAX_OPTIONS = 4  # the client's limit


class Option(NamedTuple):
    label: str
    about: str
    place: str = ""  # a sentence that names where it would write, if that is outside this machine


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
        side_files.REVIEW_UNPOSTED.write(live.folder, not posted.complete)
    if run.recipe.offer and run.settings.offer and run.settings.can_ask and "--fix" not in run.settings.options:
        asked = questions(run.name, _for_patch(live, report), _for_findings(live, report))
        if asked and run.abilities.works_through_lead:
            # The client prints the lead's orders between the report and the question.
            asked[0] = dataclasses.replace(asked[0], text="\n".join([*headline.last_lines(report), asked[0].text]))
        for question in asked:
            live.record(AskLater(question))


def questions(run: str, for_patch: Sequence[Option], for_findings: Sequence[Option]) -> list[Question]:
    """Returns one question if the client can show all options in it, and else one for each kind."""
    leave = Option(LEAVE, f"For later: bee-team apply {run}")
    neither = Option(NEITHER, "Stop")
    if not (for_patch or for_findings):
        return []
    if not for_patch:
        return [_question("What next?", [*for_findings, neither])]
    if not for_findings or len(for_patch) + len(for_findings) < _MAX_OPTIONS:
        return [_question("What next?", [*for_patch, *for_findings, leave])]
    return [_question("What next?", [*for_patch, leave]), _question("And the findings?", [*for_findings, neither])]


def _question(text: str, options: Sequence[Option]) -> Question:
    """The last option does nothing. If there is no room for it, Esc does the same."""
    shown = options[:_MAX_OPTIONS]
    places = [option.place for option in shown if option.place]
    return Question(KIND, "Next", " ".join([text, *places]), {option.label: option.about for option in shown})


def _for_patch(live: LiveRun, report: Report) -> list[Option]:
    if not report.proof.patch:
        return []
    options = [Option(APPLY, "Put the patch into your working tree. Your own edits stay.")]
    other = stored_patch.other_patch(live.folder)
    if other:
        options.append(Option(other.label, other.about))
    if git.commit_id(live.base, "HEAD"):
        options.append(Option(COMMIT, "Make a new branch with it. Your working tree stays as it is."))
        place = proposing.destination(live.base)
        if place:
            options.append(Option(PROPOSE, "With the cause and the proof as its text.", place))
    return options


def _for_findings(live: LiveRun, report: Report) -> list[Option]:
    options = []
    about = live.run.recipe.about
    unmended = _unmended(report)
    if about == "changes" and not report.proof.patch:
        options += _for_review(live, report, fixes=len(unmended))
    if any(already_mended.OUTCOME in progress.outcomes.values() for progress in live.run.steps.values()):
        options.append(Option(PROVE, "By /team:prove, with this bug as its purpose"))
    repository = ""
    if report.follow_ups:
        repository = github.repository(live.root)
    if repository:
        follow_ups = count(len(report.follow_ups), "follow-up")
        options.append(Option(FILE, f"{follow_ups} on {repository}", f"Issues would be filed in {repository}."))
    if unmended and about not in ("changes", "bugs"):
        options.append(Option(DEVELOP, f"{count(len(unmended), 'fix', 'fixes')}, by /team:develop"))
        if repository:
            options.append(Option(BOTH, "File, then develop"))
    return options


def _for_review(live: LiveRun, report: Report, *, fixes: int) -> list[Option]:
    options = []
    if fixes and _is_fixable(live):
        options.append(Option(FIX, f"{count(fixes, 'fix', 'fixes')}, by /team:fix"))
    if report.proof.untested and live.run.recipe.name != "cover" and _is_fixable(live):
        options.append(Option(COVER, f"For {count(len(report.proof.untested), 'untested part')}, as a patch"))
    if "--comment" in live.run.settings.options:
        return options
    pull_request = posting.destination(live.folder)
    if pull_request:
        options.append(Option(POST, f"One review on {pull_request}", f"A review would be posted on {pull_request}."))
    return options


def _unmended(report: Report) -> list[Finding]:
    """Returns the critical fixes, less those whose own check was seen to pass with the patch."""
    checks = {id: result.check for id, result in report.results.items() if result.check}
    mended = {id for id, check in checks.items() if report.proof.patch and check.after == "passes"}
    return [finding for finding in report.fixes if finding.id not in mended]


def require_fixable(live: LiveRun) -> None:
    """Raises Refusal unless the fix team can work on the reviewed change, which the working tree must hold."""
    head = live.run.head
    if head and git.git(live.base, "merge-base", "--is-ancestor", head, "HEAD") is None:
        raise Refusal(
            f"The reviewed commit is not checked out. Check out {head[:12]}, then: /team:fix --from {live.run.name}"
        )
    if not live.run.may_run_code:
        raise Refusal("The change comes from a fork, and running its code was not allowed.")


def _is_fixable(live: LiveRun) -> bool:
    try:
        require_fixable(live)
    except Refusal:
        return False
    return True


def take_answer(live: LiveRun, question: Question, answer: str) -> Sequel:
    """Does what the user has chosen, and returns what to tell them and which run is to follow."""
    if answer not in question.options:
        return Sequel()
    lines = _act_on(live, answer)
    request = request_after(live)
    if answer == COVER:
        return Sequel(lines, "cover", dataclasses.replace(request, from_run="", task=live.run.task))
    if answer == PROVE:
        return Sequel(lines, "prove", dataclasses.replace(request, from_run="", task=f"Mend this bug: {live.run.task}"))
    if answer == FIX:
        return Sequel(lines, "fix", request)
    if answer in (DEVELOP, BOTH):
        return Sequel(lines, "develop", request)
    return Sequel(lines)


def _act_on(live: LiveRun, answer: str) -> list[str]:
    """Files, posts or applies with the run unlocked, if the answer asks for that. Returns what to tell the user."""
    takings = _takings(live.folder)
    with live.released():
        try:
            if answer in (FILE, BOTH):
                return [file_follow_ups(live.folder)]
            if answer == POST:
                return [posting.post(live.folder).text]
            if answer in takings:
                return [applying.take(live.root, takings[answer])]
        except Refusal as refusal:
            return [str(refusal)]
    return []


def _takings(folder: RunFolder) -> dict[str, Taking]:
    """Returns what each answer that takes a patch asks for."""
    run = folder.name
    other = stored_patch.other_patch(folder)
    takings = {APPLY: Taking(run), COMMIT: Taking(run, branch=""), PROPOSE: Taking(run, pull_request=True)}
    if other:
        takings[other.label] = Taking(run, other=True)
    return takings


def request_after(live: LiveRun) -> Request:
    """Returns the request for a run that takes over this one's findings."""
    return Request(from_run=live.run.name, no_team=live.run.session.backend == "subagents")
