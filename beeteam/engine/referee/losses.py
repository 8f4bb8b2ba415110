"""Says whether the suite loses anything from one snapshot to another."""

from __future__ import annotations

from collections.abc import Collection

from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import remedies, remembering
from beeteam.proof import edited_tests
from beeteam.proof.test_files import near
from beeteam.report.proof import SuiteResult
from beeteam.run.rehearsal import Rehearsal

_SLOW_SUITE_SECONDS = 20


def judge(referee: Referee, before: str, after: str, red: Collection[str] = ()) -> SuiteResult:
    """Says whether the suite loses nothing from one snapshot to the other. The `red` tests must come to pass."""
    baseline = suites.run(referee, before)
    if baseline.seconds > _SLOW_SUITE_SECONDS:
        lost = _near_tests_lost(referee, before, after)
        if lost:
            return lost
    return compare(referee, before, after, red)


def _near_tests_lost(referee: Referee, before: str, after: str) -> SuiteResult | None:
    """A slow suite is run whole only once no test near the change fails anew.

    Nothing else counts here, since a part of a suite may exit badly for being a part, as under a floor on coverage.
    """
    suite = referee.settings.suite
    snapshots = referee.snapshots
    assert suite
    changed = [path for path in snapshots.changed(before, after) if snapshots.read(before, path)]
    if suite.junit:
        return None
    command = near(suite.run, changed, snapshots.root)
    if not command:
        return None
    baseline = suites.run(referee, before, command=command)
    result = compare(referee, before, after, command=command)
    if not baseline.passing or set(result.lost).isdisjoint(result.failing):
        return None
    result.notes.append("Only the tests near the change were run, since they already fail.")
    return result


def compare(referee: Referee, before: str, after: str, red: Collection[str] = (), command: str = "") -> SuiteResult:
    """Does what `judge` does, with no short cut. `command` is a part of the suite, to run in place of the whole."""
    baseline, ran = (suites.run(referee, snapshot, command=command) for snapshot in (before, after))
    rerun_before, rerun = (suites.reruns(referee, snapshot, command) for snapshot in (before, after))
    edits = edited_tests.between(referee.snapshots, before, after)
    rehearsal = Rehearsal() if command else remembering.before_verdict(referee)
    result = suites.judge(baseline, ran, red, rerun, rerun_before, edits, rehearsal.not_covered)
    result.notes += remedies.not_covered(rehearsal)
    if referee.settings.quick:
        result.notes.append("This is the config's quick_tests, not the whole suite.")
    return result
