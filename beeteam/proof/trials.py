"""Runs a check until its result can be trusted, and says what that result is.

A flaky check is run until it has failed FAILURES_NEEDED times. With a patch, it must then pass as many runs in a row as
that took. At any rate of failure, a patch that changes nothing does so once in 2 ** FAILURES_NEEDED tries at most.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from beeteam.proof.commands import KEPT, NOT_STARTED, plain
from beeteam.proof.results import BROKEN, FAILED, SKIPPED, UNFINISHED, NamedResult, SuiteRun
from beeteam.proof.verdict import shortlist
from beeteam.run.checks import Check, Outcome
from beeteam.run.stored import stored

FAILURES_NEEDED = 10
MOST_FLAKY_RUNS = 500
MOST_ACCIDENTS = 3
_RUNS_WITHOUT_A_FAILURE = 150  # A fault that shows once in 20 runs hides for so long once in 2,000 trials.
_MOST_FLAKY_SECONDS = 1800
_USUAL_RUNS = 3
_FEWEST_RUNS = 2
_SLOW_SECONDS = 10

# With these options, JavaScript runners report each test that was not asked for as skipped.
_FILTER = re.compile(r"\s(?:-t|--testNamePattern|--test-name-pattern)[\s=]")
# For runs without names: the summaries of runners that can exit 0 with no test run.
_NONE_PASSED = re.compile(
    r"""(?mx) ^[= ]*\d+\ (?:skipped|deselected|xfailed)[\w, ]*\ in\ [\d.]+s
    | ^Ran\ 0\ tests\ in | ^Ran\ (\d+)\ tests?\ in\ .*\n+OK\ \(skipped=\1\)
    | ^\S\ pass\ 0$ | ^\ *Tests:?\ +\d+\ (?:skipped|todo) | ^\ +0\ passing\ \( | ^No\ test(?:s|\ files)\ found"""
)
_NONE_IN_A_PACKAGE = re.compile(r"(?m)\[no (?:tests to run|test files)\]$|^--- SKIP: |^test result: ok\. 0 passed")
_SOME_PASSED = re.compile(r"(?m)\b[1-9]\d* (?:x?passed|passing)\b|^\S pass [1-9]|^Ran [1-9].*\n+OK$|^--- PASS: ")
_GO_PACKAGE_OK = re.compile(r"(?m)^ok +\t.*[^\]\n]$")


@stored()
@dataclass(frozen=True)
class Trial:
    """How a check did on one state of the project."""

    outcome: Outcome
    output: str = ""  # what shows that outcome, or why the check was not run
    code: int | None = None  # None if the command was never started, or did not end
    runs: int = 0
    failures: int = 0  # the runs that showed the fault
    showing: list[str] = field(default_factory=list)  # the tests whose failure showed it
    unloaded: list[str] = field(default_factory=list)  # the files that showed it, since they could not be loaded
    failing: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    passing: list[str] = field(default_factory=list)  # in every run
    unnamed_passes: int = 0


@dataclass(frozen=True)
class Goal:
    """What it takes for a check to pass, once it has failed on another state of the project."""

    runs: int  # passes in a row
    tests: list[str] = field(default_factory=list)  # These very tests must pass.
    files: list[str] = field(default_factory=list)  # None of their tests may be skipped.
    passes: int = 0  # as many tests must pass, where the runner only counts them
    excused: list[str] = field(default_factory=list)  # old failures, which may go on
    known: list[str] | None = None  # If given, a passing test that is not among these stands in for one that is gone.

    @staticmethod
    def after(failed: Trial) -> Goal:
        """Returns the goal of mending what that trial showed."""
        passes = failed.unnamed_passes + len(failed.showing)
        return Goal(max(failed.runs, _FEWEST_RUNS), failed.showing, failed.unloaded, passes)


def try_out(check: Check, runs: Iterable[SuiteRun], goal: Goal | None = None) -> Trial:
    """Takes as many of the check's runs as its result needs. One that was killed from outside does not count."""
    seen: list[tuple[Outcome, SuiteRun]] = []
    tally: Counter[Outcome] = Counter()
    accidents = 0
    seconds = 0.0
    for ran in runs:
        if ran.killed:
            accidents += 1
            if accidents == MOST_ACCIDENTS:
                return Trial("killed", ran.output, ran.code, len(seen) + accidents)
            continue
        outcome = outcome_of(check, ran, goal)
        seen.append((outcome, ran))
        tally[outcome] += 1
        seconds += ran.seconds
        result = _result(check, goal, tally, seconds)
        if result:
            return _trial(check, goal, result, seen)
    return Trial("not run", "There was no time left to run it.")


def outcome_of(check: Check, ran: SuiteRun, goal: Goal | None = None) -> Outcome:
    """Judges one run. Where the runner names its tests, they count for more than the exit code."""
    if ran.code is None:
        return "fails" if check.timeout else "timed out"
    if _showing(check, ran) or (ran.code and ran.found and check.expect and not ran.failing):
        return "fails"
    if ran.code in NOT_STARTED and not ran.failing:
        return "not run"
    if ran.failing:
        if not goal or ran.never_ran or not set(ran.failing) <= set(goal.excused):
            return "fails otherwise"
    elif ran.code:
        return "fails otherwise"
    if _unseen(check, ran, goal):
        return "not run"
    return "passes"


def _showing(check: Check, ran: SuiteRun) -> list[NamedResult]:
    """Returns the failures that show the fault. Only one with no text of its own is judged by the whole output."""
    failures = [test for test in ran.tests if test.bad]
    if ran.code is None:
        return [test for test in failures if test.outcome == BROKEN or _is_silent(test)] or failures
    if not check.expect:
        return []
    expect = plain(check.expect)
    printing_it = [test for test in failures if expect in test.said]
    if printing_it or not ran.found:
        return printing_it
    return [test for test in failures if test.outcome == BROKEN or _is_silent(test)]


def _is_silent(test: NamedResult) -> bool:
    return test.message in ("", UNFINISHED)


def _unseen(check: Check, ran: SuiteRun, goal: Goal | None) -> str | None:
    """Returns what a run without a new failure has left unseen, or None for a true pass."""
    if goal and ran.unnamed_passes:
        if ran.unnamed_passes + len(ran.passing) < goal.passes:
            return "A test that failed before was skipped, or did not run."
    elif goal:
        missed = _missed(check, ran, goal)
        if missed:
            return f"These tests failed before, and were now skipped or did not run: {shortlist(missed)}"
    if ran.passing or ran.unnamed_passes or not (ran.named or _says_that_none_ran(ran.output)):
        return None
    return "It ran no test, or skipped every one."


def _missed(check: Check, ran: SuiteRun, goal: Goal) -> list[str]:
    passing = set(ran.passing)
    names = {test.name for test in ran.tests}
    missed = [name for name in goal.tests if name not in passing]
    if goal.known is not None and names.isdisjoint(missed):
        stand_ins = passing - set(goal.known)
        if len(stand_ins) >= len(missed):
            missed = []
    return missed + [test.name for test in _skipped(check, ran) if test.file in goal.files]


def _skipped(check: Check, ran: SuiteRun) -> list[NamedResult]:
    if ran.passing and _FILTER.search(check.command):
        return []
    return [test for test in ran.tests if test.outcome == SKIPPED]


def _says_that_none_ran(output: str) -> bool:
    """Go and cargo sum up each package apart, so output that was cut may have lost the one in which a test passed."""
    if _SOME_PASSED.search(output) or ("--- SKIP: " not in output and _GO_PACKAGE_OK.search(output)):
        return False
    return bool(_NONE_PASSED.search(output) or (len(output) < KEPT and _NONE_IN_A_PACKAGE.search(output)))


def _result(check: Check, goal: Goal | None, tally: Counter[Outcome], seconds: float) -> Outcome | None:
    """Returns the trial's outcome, or None while it needs another run."""
    for outcome in ("timed out", "not run"):
        if outcome in tally:
            return outcome
    if check.flaky and not goal:
        return _flaky_result(tally, seconds)
    if len(tally) > 1 and not check.flaky:
        return "flaky"
    if goal:
        return _result_against(goal, tally)
    is_slow = seconds > _SLOW_SECONDS and not check.timeout
    needed = _FEWEST_RUNS if is_slow else _USUAL_RUNS
    if sum(tally.values()) < needed:
        return None
    return next(iter(tally))  # All runs had this outcome.


def _result_against(goal: Goal, tally: Counter[Outcome]) -> Outcome | None:
    for outcome in tally:
        if outcome != "passes":
            return outcome
    if tally["passes"] < goal.runs:
        return None
    return "passes"


def _flaky_result(tally: Counter[Outcome], seconds: float) -> Outcome | None:
    runs = sum(tally.values())
    if tally["fails"] >= FAILURES_NEEDED:
        return "fails"
    if tally["fails otherwise"] >= FAILURES_NEEDED and not tally["fails"]:
        return "fails otherwise"
    if tally["passes"] == runs == _RUNS_WITHOUT_A_FAILURE:
        return "passes"
    if runs >= MOST_FLAKY_RUNS or seconds > _MOST_FLAKY_SECONDS:
        return "flaky"
    return None


def _trial(check: Check, goal: Goal | None, result: Outcome, seen: list[tuple[Outcome, SuiteRun]]) -> Trial:
    failed = [ran for outcome, ran in seen if outcome == "fails"]
    showing = [test for ran in failed for test in _showing(check, ran)]
    not_passing = [ran for outcome, ran in seen if outcome != "passes"]
    _, last = seen[-1]
    if not_passing:
        last = not_passing[-1]
    return Trial(
        result,
        _shown(check, goal, result, last),
        last.code,
        runs=len(seen),
        failures=len(failed),
        showing=sorted({test.name for test in showing if test.outcome == FAILED}),
        unloaded=sorted({test.file for test in showing if test.outcome == BROKEN}),
        failing=sorted({name for _, ran in seen for name in ran.failing}),
        skipped=sorted({test.name for _, ran in seen for test in _skipped(check, ran)}),
        passing=sorted(set.intersection(*(set(ran.passing) for _, ran in seen))),
        unnamed_passes=last.unnamed_passes,
    )


def _shown(check: Check, goal: Goal | None, result: Outcome, ran: SuiteRun) -> str:
    """Returns the output that explains the result to the check's author."""
    if result == "not run" and ran.code not in NOT_STARTED:
        return _unseen(check, ran, goal) or ran.output
    if result == "fails otherwise" and ran.found and ran.failing:  # `expect` was printed, but not by a failure.
        return "\n\n".join(f"{test.name}\n{test.said}" for test in ran.tests if test.bad)[:KEPT]
    return ran.output
