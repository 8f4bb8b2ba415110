"""The one verdict on a run of the suite. Gates act on it, and reports show it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, Result, SuiteRun
from beeteam.run.stored import stored
from beeteam.text import count, one_line

NO_NAMES = "No test names: only exit 0 counted."
_COUNTED = "The runner named only its failures, so passes were compared by their number."
_WORDS = {FAILED: "fails", BROKEN: "cannot be loaded", SKIPPED: "was skipped"}
_LISTED = 8


@stored()
@dataclass(frozen=True)
class Verdict:
    green: bool
    reason: str = ""  # why it is not green
    lost: list[str] = field(default_factory=list)  # tests that had to pass and did not, and new failures
    flaky: list[str] = field(default_factory=list)  # tests that failed, and passed when run again
    notes: list[str] = field(default_factory=list)  # whole sentences for the report, about the two lists too
    excused: list[str] = field(default_factory=list)  # tests that fail, and failed before


def green(
    before: SuiteRun | None, after: SuiteRun, *, red: Collection[str] = (), rerun: Callable[[], SuiteRun] | None = None
) -> Verdict:
    """Green: every red test ran and passed, and so did every test that passed before.

    `red` has names of tests, and of files that could not be loaded. `rerun` is called once, for a new failure.
    """
    first = _judge(before, after, red)
    suspects = {test.name for test in after.tests if test.outcome == FAILED} & set(first.lost)
    if first.green or rerun is None or not suspects or any(_is_red(test, red) and test.bad for test in after.tests):
        return first
    again = rerun()
    passed = {*after.passing, *again.passing}
    if again.unnamed_passes:
        passed |= set(after.failing) - set(again.failing)
    flaky = sorted(passed & {*after.failing, *again.failing})
    second = _judge(before, again, red, passed_once=passed)
    notes = [f"Flaky, since it both failed and passed on the same code: {listed(flaky)}"] if flaky else []
    return Verdict(second.green, second.reason, second.lost, flaky, notes + second.notes, second.excused)


def listed(names: Collection[str]) -> str:
    shown = ", ".join(one_line(name, 200) for name in list(names)[:_LISTED])
    return shown + (f", and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")


def _judge(
    before: SuiteRun | None, after: SuiteRun, red: Collection[str], passed_once: Collection[str] = ()
) -> Verdict:
    before = before or SuiteRun("", 0, "")
    if after.code is None:
        return Verdict(False, "The command hit its time limit.")
    if not (after.named or before.passing or before.unnamed_passes or red):
        return Verdict(after.code == 0, _exit(after) if after.code else "", notes=[NO_NAMES])
    faults = {name: fault for name, fault in _faults(before, after, red).items() if name not in passed_once}
    excused = sorted(set(after.failing) & set(before.failing) - faults.keys())
    notes = [f"Failed before the change too: {listed(excused)}"] if excused else []
    if after.unnamed_passes:
        notes.append(_COUNTED)
    reason = listed([f"{name} {fault}" for name, fault in faults.items()]) or _unexplained(before, after, red)
    if not after.named:
        reason = f"No test ran. {_exit(after)}"
    return Verdict(not reason, reason, sorted(faults), [], notes, excused)


def _is_red(test: Result, red: Collection[str]) -> bool:
    return test.name in red or (bool(test.file) and any(map(test.is_in, red)))


def _faults(before: SuiteRun, after: SuiteRun, red: Collection[str]) -> dict[str, str]:
    """What is wrong, by the name of the test. Failures come first, since they often explain what did not run."""
    was = {test.name: test.outcome for test in before.tests}
    now = {test.name: test for test in after.tests}
    faults = {}
    for test in after.tests:
        if test.bad and (test.name in red or was.get(test.name) not in (FAILED, BROKEN)):
            faults[test.name] = _WORDS[test.outcome]
        elif test.outcome == SKIPPED and (
            was.get(test.name) == PASSED or (_is_red(test, red) and (test.name in red or test.name not in was))
        ):
            faults[test.name] = _WORDS[SKIPPED]
    if after.unnamed_passes:
        return faults
    proving = [t for t in after.tests if t.outcome == PASSED and (t.name in red or was.get(t.name) != PASSED)]
    for name in red:
        if name not in now and not any(test.is_in(name) for test in proving):
            faults[name] = "has no new test that passed" if any(t.is_in(name) for t in after.tests) else "did not run"
    # A title may hold a time or a random number, so a new test of the same shape stands in for one that is gone.
    fresh = Counter(_shape(name) for name in after.passing if name not in was and name not in red)
    for name in before.passing:
        if name not in now:
            fresh[_shape(name)] -= 1
            if fresh[_shape(name)] < 0:
                faults[name] = "did not run"
    return faults


def _shape(name: str) -> str:
    return re.sub(r"[0-9a-f-]*\d[0-9a-f.:T-]{4,}", "#", name)


def _unexplained(before: SuiteRun, after: SuiteRun, red: Collection[str]) -> str:
    """What is wrong with the run as a whole, when no test is to blame."""
    if after.unnamed_passes or before.unnamed_passes:
        wanted = before.unnamed_passes + len({*before.passing, *red})
        if (passes := after.unnamed_passes + len(after.passing)) < wanted:
            return f"Only {count(passes, 'test')} passed, of the {wanted:,} that must."
    if not after.code:
        return ""
    crashed = after.code != before.code and not 0 < after.code < min(NOT_STARTED)
    if crashed or not after.failing:
        return f"No new test fails, but the command does. {_exit(after)}"
    if after.never_ran:
        return f"An old failure ended the command, so this part of it never ran: {one_line(after.never_ran, 200)}"
    return ""


def _exit(run: SuiteRun) -> str:
    return f"The command exited with {run.code}."
