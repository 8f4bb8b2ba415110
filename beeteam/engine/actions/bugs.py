"""`run: bugs` makes one bug of each issue that the task names, or of each group of failing tests."""

from __future__ import annotations

from beeteam.engine.actions.done import Done
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import remembering
from beeteam.engine.starting import issue_bugs
from beeteam.errors import CannotRun, Refusal
from beeteam.proof.failure_groups import by_cause
from beeteam.proof.verdict import shortlist
from beeteam.run.claims import Bug
from beeteam.run.events.course import Configured
from beeteam.run.events.proof import BugsFound
from beeteam.run.events.user import Say
from beeteam.run.flow.lanes import MAX_BUGS
from beeteam.store import approvals
from beeteam.text import count

_MAX_TEXT = 12_000


def run(referee: Referee) -> Done:
    """Finds the run's bugs. Raises Refusal if none of them can be worked on."""
    if "--failing" in referee.run.settings.options:
        return _from_failing_tests(referee)
    bugs, unread = issue_bugs.find(referee.snapshots.root, referee.run.task)
    return _with_bugs(bugs, unread)


def _with_bugs(bugs: list[Bug], left_out: list[Bug]) -> Done:
    if all(bug.trouble for bug in bugs):
        raise Refusal(bugs[0].trouble)
    notices = [Say(f"{bug.title} is left out: {bug.trouble}") for bug in left_out]
    return Done(count(len(bugs), "bug"), events=[BugsFound(bugs), *notices])


def _from_failing_tests(referee: Referee) -> Done:
    bugs = _failing_tests(referee)
    if not bugs:
        return Done("No test fails.")
    done = _with_bugs(bugs, [bug for bug in bugs if bug.trouble])
    if len(bugs) == 1:
        return done
    settings = referee.run.settings  # The run began with the estimate for one bug.
    tokens = settings.estimate * sum(not bug.trouble for bug in bugs)
    text = f"The failing tests make {len(bugs)} bugs. Estimate: {tokens:,} tokens."
    if tokens > settings.budget:
        text += f" The run pauses at its budget of {settings.budget:,}."
    return Done(count(len(bugs), "bug"), events=[*done.events, Configured({"estimate": tokens}), Say(text)])


def _failing_tests(referee: Referee) -> list[Bug]:
    """Returns a bug for each group of tests that fail for one cause.

    A test that fails only now and then is no bug that a patch could be proved against.
    """
    try:
        ran = suites.run(referee, referee.start)
        again = ran
        if ran.code:
            again = suites.run(referee, referee.start, attempt=2)
        lacking = remembering.before_verdict(referee).lacking
    except CannotRun as why:
        raise Refusal(str(why)) from None
    bugs: list[Bug] = []
    for group in by_cause(ran, referee.snapshots.root):
        tests = [name for name in group.tests if name in again.failing and name not in lacking]
        if again.code == 0 or (group.tests and not tests):
            continue
        approvals.approve(referee.folder.path, group.command)  # It is a part of the suite, which the user has allowed.
        failing = shortlist(tests) or "the suite names none"
        task = f"These tests fail: {failing}\nThis command runs them: {group.command}"
        task = "\n\n".join(filter(None, [task, group.output[-_MAX_TEXT:], referee.run.task]))
        trouble = ""
        if len(bugs) >= MAX_BUGS:
            trouble = f"one run takes at most {MAX_BUGS} bugs"
        bugs.append(Bug(str(len(bugs) + 1), group.title, task, tests, trouble))
    return bugs
