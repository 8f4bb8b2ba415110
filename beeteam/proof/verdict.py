"""The one verdict on a run of the suite. Gates act on it, and reports show it."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from beeteam.proof import edited_tests, shared_cases
from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.edited_tests import Edit
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult, SuiteRun
from beeteam.text import count, listed, one_line

NO_NAMES = "No test names: only exit 0 counted."
_COUNTED = "The runner named only its failures, so passes were compared by their number."
_WORDS = {FAILED: "fails", BROKEN: "cannot be loaded", SKIPPED: "was skipped"}
_TIME_OR_ID = re.compile(r"[0-9a-f-]*\d[0-9a-f.:T-]{4,}")
_PARAMETERS = re.compile(r"\[(?!.*::).*\]$", re.DOTALL)
_LISTED = 8
_MOST_RUNS = 3  # of the suite on one state of the project

Rerun = Callable[[], SuiteRun]  # Each call runs the suite afresh.


@dataclass(frozen=True)
class SuiteVerdict:
    green: bool
    reason: str = ""  # why it is not green
    lost: list[str] = field(default_factory=list)  # tests that had to pass and did not, and new failures
    flaky: list[str] = field(default_factory=list)  # tests that failed, and passed when run again
    notes: list[str] = field(default_factory=list)  # whole sentences for the report, about the lists too
    excused: list[str] = field(default_factory=list)  # tests that fail, and failed before
    removed: list[str] = field(default_factory=list)  # tests that passed, and that the change removes or renames
    summary: str = ""  # what green shows, as a clause: "the suite loses nothing"
    caveats: list[str] = field(default_factory=list)  # what it does not show, in sentences for the result's own line


def green(
    before: SuiteRun | None,
    after: SuiteRun,
    *,
    red: Collection[str] = (),
    edits: Mapping[str, Edit] | None = None,
    not_covered: Collection[str] = (),
    rerun: Rerun | None = None,
    rerun_before: Rerun | None = None,
) -> SuiteVerdict:
    """Judges whether the run is green: every red test ran and passed, and so did every test that passed before.

    `red` has names of tests, and of files that could not be loaded. A test that `edits` remove is listed, and not lost.
    Tests that are `not_covered` pass for the user, but cannot where the suite was run.
    The suite is run again only to settle a doubt: about a new failure, an old one, or a name that has changed.
    """
    baseline = _Baseline(before or SuiteRun("", 0, ""), rerun_before)
    if after.code is None:
        return SuiteVerdict(False, "The command hit its time limit.")
    if not (after.named or baseline.run.passing or baseline.run.unnamed_passes or red):
        summary = "the suite exits with 0, though it names no test"
        reason = _exit(after) if after.code else ""
        return SuiteVerdict(not reason, reason, notes=[NO_NAMES, *after.notes], summary=summary)
    return _Comparison(baseline, red, edits or {}, not_covered).verdict(after, rerun)


def needs_a_second_run(baseline: SuiteRun) -> bool:
    """Says whether a later verdict may doubt this run, for a caller that will not be able to repeat it then."""
    if baseline.code is None:
        return False
    return bool(baseline.failing) or any(map(_TIME_OR_ID.search, baseline.passing))


def steadied(first: SuiteRun, again: SuiteRun) -> SuiteRun:
    """Returns the first of two runs on the same code, with only those failures that the second had too."""
    later = {test.name: test for test in again.tests}
    tests = []
    for test in first.tests:
        repeat = later.get(test.name)
        if test.outcome == PASSED or (repeat and test.bad and repeat.bad):
            tests.append(test)
        elif repeat and not repeat.bad:
            tests.append(repeat)
    return dataclasses.replace(first, tests=tests, unnamed_passes=max(first.unnamed_passes, again.unnamed_passes))


def shortlist(names: Collection[str]) -> str:
    """Returns the first few names on one line, each cut short, since a test's name can be very long."""
    return listed(names, most=_LISTED, width=200, before_rest=", and ")


class _Baseline:
    """How the tests do without the change, as far as the runs so far tell."""

    def __init__(self, first: SuiteRun, rerun: Rerun | None) -> None:
        self.run = first  # Of its failures, it keeps only those that every run had.
        self.unsteady: set[str] = set()  # tests that both passed and failed
        self.renamed: set[str] = set()  # tests whose name holds something new in each run, such as the time
        self._rerun = rerun
        self._runs = 1

    def repeat(self, runs: int) -> None:
        """Runs the suite until it has been run that often."""
        while self._rerun and self._runs < runs:
            self._runs += 1
            self._learn(self._rerun())

    def _learn(self, again: SuiteRun) -> None:
        known = self.run
        self.run = steadied(self.run, again)
        names = {test.name for test in again.tests}
        self.unsteady |= _passed(known, again.failing) | _passed(again, known.failing)
        fresh = {_shape(name) for name in set(again.passing) - set(known.passing)}
        self.renamed |= {name for name in known.passing if name not in names and _shape(name) in fresh}


class _Comparison:
    def __init__(
        self, baseline: _Baseline, red: Collection[str], edits: Mapping[str, Edit], not_covered: Collection[str]
    ) -> None:
        self._baseline = baseline
        self._red = red
        self._edits = edits
        self._not_covered = not_covered

    def verdict(self, after: SuiteRun, rerun: Rerun | None) -> SuiteVerdict:
        if self._doubts_the_baseline(after):
            self._baseline.repeat(2)
        runs = [after]
        while rerun and len(runs) < _MOST_RUNS and self._may_be_chance(runs):
            runs.append(rerun())
        if any(ran.code is None for ran in runs):
            return SuiteVerdict(False, "The command hit its time limit.")
        faults = {name: fault for ran in reversed(runs) for name, fault in self._faults(ran).items()}
        flaky = self._flaky(faults, runs)
        lost = {name: fault for name, fault in faults.items() if name not in flaky}
        reason: str | None
        if not after.named:
            reason = f"No test ran. {_exit(after)}"
        elif lost:
            reason = shortlist([f"{name} {fault}" for name, fault in lost.items()])
        else:
            reason = self._unexplained(runs[-1], flaky)
        excused = sorted(set(after.failing) - faults.keys() - set(self._not_covered))
        removed = self._removed(after)
        return SuiteVerdict(
            green=reason is None,
            reason=reason or "",
            lost=sorted(lost),
            flaky=flaky,
            notes=_notes(self._baseline.run, after, flaky, excused),
            excused=excused,
            removed=removed,
            summary=self._summary(after, removed),
            caveats=_caveats(self._baseline.run, after, flaky, excused, self._not_covered),
        )

    def _doubts_the_baseline(self, after: SuiteRun) -> bool:
        """Says whether the baseline needs another run: a failure may be an accident, or a name may hold the time."""
        before = self._baseline.run
        unmended = set(before.failing) - _passed(after, before.failing) - set(self._red)
        fresh = {_shape(name) for name in set(after.passing) - set(before.passing)}
        unexplained = {test.name for test in self._gone(after)}.difference(self._removed(after))
        return bool(unmended) or any(_shape(name) in fresh for name in unexplained)

    def _may_be_chance(self, runs: list[SuiteRun]) -> bool:
        """Says whether another run could show a new failure to be a flaky test's. A red test gets no second chance."""
        first = runs[0]
        last = runs[-1]
        if last.code is None or any(test.bad and self._is_red(test) for test in first.tests):
            return False
        suspects = {test.name for test in first.tests if test.outcome == FAILED} & self._faults(first).keys()
        if last is first:
            return bool(suspects)
        return bool(_passed(last, suspects) or suspects & self._baseline.unsteady)

    def _flaky(self, faults: Collection[str], runs: list[SuiteRun]) -> list[str]:
        """Returns the failing tests that then passed twice, or that passed once and fail on the base too."""
        names = [name for name in faults if name not in self._red]
        passes = Counter(name for ran in runs for name in _passed(ran, names) - self._faults(ran).keys())
        for runs_of_base in range(2, _MOST_RUNS + 1):
            if any(number == 1 and name not in self._baseline.unsteady for name, number in passes.items()):
                self._baseline.repeat(runs_of_base)
        return sorted(name for name, number in passes.items() if number > 1 or name in self._baseline.unsteady)

    def _is_red(self, test: NamedResult) -> bool:
        return test.name in self._red or any(map(test.is_in, self._red))

    def _faults(self, after: SuiteRun) -> dict[str, str]:
        """Returns what is wrong, by the test's name. Failures come first, since they often explain what did not run."""
        was = {test.name: test.outcome for test in self._baseline.run.tests}
        faults = {}
        for test in after.tests:
            is_red = test.name in self._red
            if test.bad and (is_red or was.get(test.name) not in (FAILED, BROKEN)):
                faults[test.name] = _WORDS[test.outcome]
            elif test.outcome == SKIPPED:
                is_new_and_red = test.name not in was and self._is_red(test)
                if is_red or is_new_and_red or was.get(test.name) == PASSED:
                    faults[test.name] = _WORDS[SKIPPED]
        if not after.unnamed_passes:
            faults.update(self._red_faults(after, was))
        faults.update(dict.fromkeys(self._vanished(after, was), "did not run"))
        return faults

    def _red_faults(self, after: SuiteRun, was: Mapping[str, str]) -> dict[str, str]:
        passed = [test for test in after.tests if test.outcome == PASSED]
        proving = [test for test in passed if test.name in self._red or was.get(test.name) != PASSED]
        names = {test.name for test in after.tests}
        faults = {}
        for name in self._red:
            if name not in names and not any(test.is_in(name) or self._replaces(test, name) for test in proving):
                has_tests = any(test.is_in(name) for test in after.tests)
                faults[name] = "has no new test that passed" if has_tests else "did not run"
        return faults

    def _replaces(self, test: NamedResult, name: str) -> bool:
        """Says whether the test stands where the change has renamed or re-parametrized an old one."""
        namesakes = (old for old in self._baseline.run.tests if old.name == name and old.file == test.file)
        return any(edited_tests.removes(self._edits, old) for old in namesakes)

    def _gone(self, after: SuiteRun) -> list[NamedResult]:
        """Returns the tests that passed before, and of which the run has no result."""
        names = {test.name for test in after.tests}
        return [test for test in self._baseline.run.tests if test.outcome == PASSED and test.name not in names]

    def _removed(self, after: SuiteRun) -> list[str]:
        gone = [test for test in self._gone(after) if test.name not in self._baseline.renamed]
        removed = [test for test in gone if edited_tests.removes(self._edits, test)]
        if len(removed) < len(gone):
            removed += self._removed_elsewhere(gone, after)
        return sorted({test.name for test in removed})

    def _removed_elsewhere(self, gone: list[NamedResult], after: SuiteRun) -> list[NamedResult]:
        """Returns the tests that an edit to a shared file removes. Their own file must still run."""
        before = self._baseline.run
        known = {test.name for test in before.tests}
        new = [test for test in after.tests if test.name not in known]
        files_run = {test.file for test in after.tests}
        of_files_run = [test for test in gone if test.file and test.file in files_run]
        shared = [edit for path, edit in self._edits.items() if not any(test.is_in(path) for test in before.tests)]
        return [test for edit in shared for test in shared_cases.removed_by(edit, of_files_run, new)]

    def _vanished(self, after: SuiteRun, was: Collection[str]) -> list[str]:
        """Returns the tests that no longer run. Only one whose name changes by itself may have a stand-in."""
        removed = set(self._removed(after))
        stand_ins = Counter(_shape(name) for name in after.passing if name not in was and name not in self._red)
        vanished = []
        for name in (test.name for test in self._gone(after) if test.name not in removed):
            if name in self._baseline.renamed and stand_ins[_shape(name)]:
                stand_ins[_shape(name)] -= 1
            else:
                vanished.append(name)
        return vanished

    def _unexplained(self, after: SuiteRun, flaky: Collection[str]) -> str | None:
        """Returns what is wrong with the run as a whole when no test is to blame, or None if nothing is."""
        before = self._baseline.run
        if after.unnamed_passes or before.unnamed_passes:
            # A test that is mended must not make up for one that no longer runs.
            mended = {test.name for test in before.tests if test.outcome == FAILED} - set(after.failing)
            wanted = before.unnamed_passes + len({*before.passing, *self._red, *mended}) - len(self._removed(after))
            passes = after.unnamed_passes + len(after.passing) + len(set(after.failing).intersection(flaky))
            if passes < wanted:
                return f"Only {count(passes, 'test')} passed, of the {wanted:,} that must."
        if not after.code:
            return None
        crashed = after.code != before.code and not 0 < after.code < min(NOT_STARTED)
        if crashed or not after.failing:
            return f"No new test fails, but the command does. {_exit(after)}"
        if after.never_ran:
            return f"An old failure ended the command, so this part of it never ran: {one_line(after.never_ran, 200)}"
        return None

    def _summary(self, after: SuiteRun, removed: Collection[str]) -> str:
        before = self._baseline.run
        if before.unnamed_passes or len(before.passing) > len(removed):
            return "the suite loses nothing"
        if not before.named and before.code == 0:
            return "the suite passes"
        return "no old test passes, so the suite shows nothing"


def _passed(ran: SuiteRun, names: Collection[str]) -> set[str]:
    """Returns those of the tests that passed. Where passes have no names, that is each one which is not named."""
    passed = set(names).intersection(ran.passing)
    if ran.unnamed_passes:
        passed |= set(names) - {test.name for test in ran.tests}
    return passed


def _shape(name: str) -> str:
    """Returns the test's name with "#" for each part that may differ from run to run: a time, an id or parameters."""
    return _TIME_OR_ID.sub("#", _PARAMETERS.sub("[#]", name))


def _notes(before: SuiteRun, after: SuiteRun, flaky: list[str], excused: list[str]) -> list[str]:
    notes = []
    if flaky:
        notes.append(f"Flaky, since it both failed and passed on the same code: {shortlist(flaky)}")
    if excused:
        notes.append(f"Failed before the change too: {shortlist(excused)}")
    if after.unnamed_passes:
        notes.append(_COUNTED)
    return list(dict.fromkeys([*notes, *before.notes, *after.notes]))


def _caveats(
    before: SuiteRun, after: SuiteRun, flaky: list[str], excused: list[str], not_covered: Collection[str]
) -> list[str]:
    skipped = [test for test in after.tests if test.outcome == SKIPPED and test.name not in not_covered]
    unloaded = [test for test in after.tests if test.outcome == BROKEN and test.name in excused]
    counts = [
        (len(not_covered), "test", "The proof leaves {} not covered."),
        (len(skipped), "test", "The suite skipped {}."),
        (len(unloaded), "test file", "The suite cannot load {}."),
        (len(excused) - len(unloaded), "old failure", "The suite has {}."),
        (len(flaky), "flaky test", "The suite has {}."),
    ]
    caveats = [sentence.format(count(number, noun)) for number, noun, sentence in counts if number]
    if before.code is None:
        caveats.append("Without the change, the suite hit its time limit.")
    return caveats


def _exit(run: SuiteRun) -> str:
    return f"The command exited with {run.code}."
