"""Finds the tests that a change brings, and which of them show what it does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from beeteam.proof.edited_tests import Edit
from beeteam.proof.red import source_of
from beeteam.proof.results import BROKEN, PASSED, SKIPPED, NamedResult, SuiteRun


class Shown(NamedTuple):
    proving: list[str]  # They fail without the change's source, and pass with it.
    either_way: list[str]


def in_edited_files(after: SuiteRun, edits: Mapping[str, Edit]) -> list[NamedResult]:
    """Returns the passing tests of the files that the change edits, old ones too."""
    return [test for test in after.tests if test.outcome == PASSED and _edits_of(test, edits)]


def written(before: SuiteRun, after: SuiteRun, edits: Mapping[str, Edit]) -> list[NamedResult]:
    """Returns the passing tests that the change adds or rewrites."""
    known = {test.name for test in before.tests if test.outcome != SKIPPED}
    candidates = in_edited_files(after, edits)
    return [test for test in candidates if test.name not in known or _is_rewritten(test, edits)]


def shown(with_source: SuiteRun, without_source: SuiteRun, new_tests: Sequence[NamedResult]) -> Shown:
    """Compares two runs of the same tests. `new_tests` are those that the change adds or rewrites."""
    outcomes = {test.name: test.outcome for test in without_source.tests}
    either_way = [test.name for test in new_tests if outcomes.get(test.name) == PASSED]
    if without_source.code == 0 and not without_source.failing:
        return Shown([], either_way)
    cannot_load = not without_source.named or any(test.outcome == BROKEN for test in without_source.tests)
    is_cut_short = cannot_load or without_source.code is None
    failed = set(without_source.failing)
    failing = [name for name in with_source.passing if name in failed or (is_cut_short and name not in outcomes)]
    # A file that cannot load takes its old tests with it. An old test proves a change too, if nothing new does.
    new_names = {test.name for test in new_tests}
    return Shown([name for name in failing if name in new_names] or failing, either_way)


def _edits_of(test: NamedResult, edits: Mapping[str, Edit]) -> list[Edit]:
    if test.file:
        return [edit for path, edit in edits.items() if test.is_in(path)]
    return [edit for edit in edits.values() if test.word and test.word in edit.after]


def _is_rewritten(test: NamedResult, edits: Mapping[str, Edit]) -> bool:
    return any(source_of(test, edit.before) != source_of(test, edit.after) for edit in _edits_of(test, edits))
