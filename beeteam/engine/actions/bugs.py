"""`run: bugs` makes one bug of each issue that the task names, or of each group of failing tests."""

from __future__ import annotations

from beeteam.engine.actions.done import Done
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import remembering
from beeteam.errors import CannotRun, Refusal
from beeteam.proof.failure_groups import by_cause
from beeteam.proof.verdict import listed
from beeteam.repo import github
from beeteam.run.claims import Bug
from beeteam.run.events.course import Configured
from beeteam.run.events.proof import BugsFound
from beeteam.run.events.user import Say
from beeteam.run.lanes import MAX_BUGS, issue_numbers
from beeteam.store import approvals
from beeteam.text import count, one_line

_MAX_TEXT = 12_000


def run(referee: Referee) -> Done:
    failing = "--failing" in referee.run.settings.options
    bugs = (
        _failing_tests(referee) if failing else [_issue(referee, number) for number in issue_numbers(referee.run.task)]
    )
    if not bugs:
        return Done("No test fails.")
    if all(bug.trouble for bug in bugs):
        raise Refusal(bugs[0].trouble)
    told = [Say(f"{bug.title} is left out: {bug.trouble}") for bug in bugs if bug.trouble]
    if not (failing and bugs[1:]):
        return Done(count(len(bugs), "bug"), events=[BugsFound(bugs), *told])
    settings = referee.run.settings  # The run began with the estimate for one bug.
    tokens = settings.estimate * sum(not bug.trouble for bug in bugs)
    pauses = f" The run pauses at its budget of {settings.budget:,}." if tokens > settings.budget else ""
    told.append(Say(f"The failing tests make {len(bugs)} bugs. Estimate: {tokens:,} tokens.{pauses}"))
    return Done(count(len(bugs), "bug"), events=[BugsFound(bugs), Configured({"estimate": tokens}), *told])


def _issue(referee: Referee, number: int) -> Bug:
    try:
        issue = github.read_issue(referee.snapshots.root, number)
    except Refusal as error:
        return Bug(str(number), f"#{number}", trouble=one_line(str(error), 400))
    title = f"#{number} {one_line(issue.title, 200)}"
    return Bug(str(number), title, f"Issue {title}\n\n{issue.body[:_MAX_TEXT]}")


def _failing_tests(referee: Referee) -> list[Bug]:
    """A test that fails only now and then is no bug that a patch could be proved against."""
    try:
        ran = suites.run(referee, referee.start)
        again = suites.run(referee, referee.start, attempt=2) if ran.code else ran
        lacking = remembering.before_verdict(referee).lacking
    except CannotRun as why:
        raise Refusal(str(why)) from None
    bugs: list[Bug] = []
    for group in by_cause(ran, referee.snapshots.root):
        tests = [name for name in group.tests if name in again.failing and name not in lacking]
        if again.code == 0 or (group.tests and not tests):
            continue
        approvals.approve(referee.folder.path, group.command)  # It is a part of the suite, which the user has allowed.
        task = f"These tests fail: {listed(tests) or 'the suite names none'}\nThis command runs them: {group.command}"
        task = "\n\n".join(filter(None, [task, group.output[-_MAX_TEXT:], referee.run.task]))
        trouble = f"one run takes at most {MAX_BUGS} bugs" if len(bugs) >= MAX_BUGS else ""
        bugs.append(Bug(str(len(bugs) + 1), group.title, task, tests, trouble))
    return bugs
