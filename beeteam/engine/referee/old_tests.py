"""Finds out what a change does to the tests that the project had."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from beeteam.engine.referee import harness, losses, overlays, suites
from beeteam.engine.referee.running import Referee
from beeteam.proof import edited_tests, layout
from beeteam.proof.edited_tests import Edit
from beeteam.proof.test_files import is_runner_file
from beeteam.report.proof import ChangedTest, SuiteResult
from beeteam.text import printable

_MOST_LINES = 30


def restored(referee: Referee, base: str, changed: str, paths: Collection[str]) -> str:
    """Returns the changed snapshot, with the tests in those files as they are on the base."""
    beside_code = [path for path in paths if not layout.is_test(referee.snapshots, path, base, changed)]
    return overlays.with_tests(referee, changed, base, paths, beside_code)


def on_new_code(referee: Referee, base: str, changed: str, suite: SuiteResult) -> SuiteResult | None:
    """Runs the tests as they were on the changed code, unless the change's own run, `suite`, tells enough."""
    edits = edited_tests.between(referee.snapshots, base, changed)
    may_alter_old_tests = any(map(edited_tests.rewrites_tests, edits.values())) or any(map(is_runner_file, edits))
    if may_alter_old_tests or _may_hide_a_loss(referee, base, edits, suite):
        return losses.compare(referee, base, restored(referee, base, changed, edits))
    return None


def hidden_by_harness(referee: Referee, base: str, changed: str) -> SuiteResult | None:
    """Returns the old tests' run on the changed code, if it loses what the change's edits to how they run conceal."""
    paths = harness.edited(referee, base, changed)
    if not paths:
        return None
    with_old_tests = restored(referee, base, changed, edited_tests.between(referee.snapshots, base, changed))
    as_it_was = losses.compare(referee, base, referee.snapshots.overlay(with_old_tests, base, paths))
    if as_it_was.green:
        return None
    as_edited = losses.compare(referee, base, with_old_tests)
    if not as_edited.green and set(as_it_was.lost) <= set(as_edited.lost):
        return None
    as_it_was.reason += f" (with {', '.join(paths)} unchanged; mend the code, and leave the suite as strict as it was)"
    return as_it_was


def _may_hide_a_loss(referee: Referee, base: str, edits: Mapping[str, Edit], suite: SuiteResult) -> bool:
    """Where passes are only counted, a new test can make up for an old one that no longer runs."""
    counted = suites.run(referee, base).unnamed_passes
    return bool(counted) and suite.passed < counted + sum(map(edited_tests.tests_added, edits.values()))


def changes(referee: Referee, base: str, changed: str, broken: Collection[str]) -> list[ChangedTest]:
    """Returns each place where the change rewrites or removes lines of a test.

    Added lines count only in a file whose old tests are `broken` by the change, since they may be what hides that.
    """
    changed_tests = []
    for path, edit in edited_tests.between(referee.snapshots, base, changed).items():
        is_suspect = bool(edit.before) and any(name.startswith(path) for name in broken)
        for hunk in edited_tests.hunks(edit):
            if hunk.old or (is_suspect and not edited_tests.is_new_test(edit, hunk)):
                changed_tests.append(ChangedTest(path=path, line=hunk.line, old=_shown(hunk.old), new=_shown(hunk.new)))
    return changed_tests


def _shown(lines: list[str]) -> str:
    if any("\0" in line for line in lines):
        return "(binary)"
    more = ["…"] if len(lines) > _MOST_LINES else []
    return printable("\n".join([*(line[:400] for line in lines[:_MOST_LINES]), *more]))
