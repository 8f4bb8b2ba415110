"""What the results of a check, before and after a patch or a change, mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from beeteam.proof.commands import KEPT, NOT_STARTED
from beeteam.proof.results import SuiteRun
from beeteam.proof.test_files import is_test_file

# "fails" means that the check also printed what its author expected.
Outcome = Literal["fails", "passes", "fails otherwise", "timed out", "flaky", "not run"]
Standing = Literal["proved", "older", "quoted", "refuted"]
Kind = Literal["", "regression", "gap", "new fault", "older", "mended"]

_CHECK_NAME = re.compile(r"(?<![a-z])(checks?|repro(duce|duction)?|verify)(?![a-z])")
# The summaries of pytest, unittest, node, jest, vitest and mocha. Each can exit 0 with no test run.
_NONE_PASSED = re.compile(
    r"""(?mx) ^[= ]*\d+\ (?:skipped|deselected|xfailed)[\w, ]*\ in\ [\d.]+s
    | ^Ran\ 0\ tests\ in | ^Ran\ (\d+)\ tests?\ in\ .*\n+OK\ \(skipped=\1\)
    | ^\S\ pass\ 0$ | ^\ *Tests:?\ +\d+\ (?:skipped|todo) | ^\ +0\ passing\ \( | ^No\ test(?:s|\ files)\ found"""
)
_NONE_IN_A_PACKAGE = re.compile(r"(?m)\[no (?:tests to run|test files)\]$|^--- SKIP: |^test result: ok\. 0 passed")
_SOME_PASSED = re.compile(r"(?m)\b[1-9]\d* (?:x?passed|passing)\b|^\S pass [1-9]|^Ran [1-9].*\n+OK$|^--- PASS: ")
_GO_PACKAGE_OK = re.compile(r"(?m)^ok +\t.*[^\]\n]$")
_MOST_RUNS = 3
_SLOW_SECONDS = 10


class Trial(NamedTuple):
    """How a check did on one state of the project."""

    outcome: Outcome
    output: str = ""  # its end, or why it was not run
    code: int | None = None  # None if the command was never started, or did not end


def outcome_of(ran: SuiteRun) -> Outcome:
    if ran.code is None:
        return "timed out"
    if ran.code == 0:
        return "not run" if _ran_no_test(ran.output) else "passes"
    return "fails" if ran.found else "not run" if ran.code in NOT_STARTED else "fails otherwise"


def _ran_no_test(output: str) -> bool:
    """Go and cargo sum up each package apart, so output that was cut may have lost the one in which a test passed."""
    if _SOME_PASSED.search(output) or ("--- SKIP: " not in output and _GO_PACKAGE_OK.search(output)):
        return False
    return bool(_NONE_PASSED.search(output) or (len(output) < KEPT and _NONE_IN_A_PACKAGE.search(output)))


def is_settled(runs: Sequence[SuiteRun]) -> bool:
    """Whether a check has been run often enough to tell if it is flaky: three times, or twice if it is slow."""
    outcomes = {outcome_of(ran) for ran in runs}
    if len(outcomes) > 1 or outcomes & {"timed out", "not run"}:
        return True
    return len(runs) >= (2 if sum(ran.seconds for ran in runs) > _SLOW_SECONDS else _MOST_RUNS)


def trial_of(runs: Sequence[SuiteRun]) -> Trial:
    last = runs[-1]
    outcome = "flaky" if len({outcome_of(ran) for ran in runs}) > 1 else outcome_of(last)
    why = "It ran no test, or skipped every one.\n" if (outcome, last.code) == ("not run", 0) else ""
    return Trial(outcome, why + last.output, last.code)


def before_change(before: Trial, after: Trial) -> Trial:
    """A check that cannot start its program before a change, and can after it, shows that the change adds it."""
    is_new = before.outcome == "not run" and before.code in NOT_STARTED and after.outcome == "fails"
    return before._replace(outcome="fails otherwise") if is_new else before


def of_project(outcome: Outcome) -> Standing:
    """For a claim that the project has a fault."""
    return "proved" if outcome == "fails" else "refuted" if outcome == "passes" else "quoted"


def of_change(before: Outcome, after: Outcome, *, is_patch: bool) -> tuple[Standing, Kind]:
    """For a claim that a patch or a change has a fault. One that could not be tested stays merely quoted."""
    if after == "passes":
        return "refuted", ""
    if before == "passes" and after in ("fails", "fails otherwise"):
        return "proved", "regression"
    if (before, after) == ("fails", "fails"):
        return ("proved", "gap") if is_patch else ("older", "older")
    if (before, after) == ("fails otherwise", "fails"):
        return "proved", "new fault"
    return "quoted", ""


def is_check_file(path: str) -> bool:
    """Whether the file is there to test the project, and is no part of what it tests."""
    return is_test_file(path) or bool(_CHECK_NAME.search(PurePosixPath(path).stem.lower()))


def mentions(text: str, path: str) -> bool:
    """Whether a command or a piece of code names the file, by its path or as a module."""
    return bool(re.search(rf"(?<!\w){re.escape(PurePosixPath(path).stem)}(?!\w)", text))


def steers(command: str, path: str, content: bytes) -> bool:
    """Whether a file that the command names is its script or its expected output, and not the program under test."""
    named = re.search(rf"(?<![\w/-])(\./)?{re.escape(path)}(?![\w/-])", command)
    return bool(named) and (is_check_file(path) or b"assert" in content or "expect" in path.lower())
