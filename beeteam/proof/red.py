"""Decides whether a run shows new tests failing for want of the change."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.edited_tests import Edit
from beeteam.proof.missing import compiler_misses_a_name, only_lacks_its_subject
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult, SuiteRun
from beeteam.proof.test_files import declares_tests
from beeteam.proof.verdict import shortlist

_NEVER_STARTED = re.compile(
    r"^usage:|unrecognized (?:argument|option)|unknown (?:option|flag|command)|invalid option|bad option"
    r"|Missing script|No rule to make target|No module named|can't open file|cannot open |command not found"
    r"|: not found$|no tests? (?:were )?(?:found|ran)",
    re.I | re.M,
)


@dataclass(frozen=True)
class Red:
    reason: str = ""  # why the run is not red
    names: list[str] = field(default_factory=list)  # of the red tests, and of files that could not be loaded yet


def red(
    before: SuiteRun | None,
    after: SuiteRun,
    edits: Mapping[str, Edit],
    *,
    may_come: Callable[[str], bool],
    rerun: Callable[[], SuiteRun],
    runner_expected: bool = False,
) -> Red:
    """Judges whether the run is red.

    It is if a test that was added or changed ran and failed, or could not load only for want of what it tests.
    """
    if after.code is None or (after.code in NOT_STARTED and not after.named):
        return Red("The tests did not run.")
    was = {test.name: test for test in before.tests} if before else {}
    if not after.named:
        if was and _build_lacks_the_change(after, edits):
            return Red(names=_unbuilt_names(was, edits))
        return _by_exit_code(before, after, runner_expected)
    caused = [test for test in after.tests if test.bad and _is_writers_doing(test, was, edits)]
    broken = [test for test in caused if test.outcome == BROKEN]
    for test in broken:
        if not only_lacks_its_subject(test, may_come):
            return Red(f"{test.name} cannot be loaded, and not just for want of the change:\n{test.message}")
    unloaded = {path for test in broken for path in _stands_for(test, edits)}
    names = {name for path in unloaded for name in _to_pass(path, was, edits)}
    failed = [test for test in caused if test.outcome == FAILED]
    names.update(test.name for test in failed if _is_new(test, was) or _is_rewritten(test, edits))
    if failed and not names:
        # These passed before and read the same, so either a helper or data of theirs has changed, or they are flaky.
        names = {test.name for test in failed}.intersection(rerun().failing)
    if names:
        return Red(names=sorted(names))
    reason = "No new test fails, so none would prove the change."
    if after.failing:
        reason += f" These fail, but not through your change: {shortlist(after.failing)}."
    return Red(reason)


def _is_new(test: NamedResult, was: Mapping[str, NamedResult]) -> bool:
    return test.name not in was or was[test.name].outcome == SKIPPED


def _files_with_tests(edits: Mapping[str, Edit]) -> list[str]:
    return [path for path, edit in edits.items() if declares_tests(path, edit.after)]


def _build_lacks_the_change(after: SuiteRun, edits: Mapping[str, Edit]) -> bool:
    """Returns whether the build failed, before any runner started, on a name that an edited test uses."""
    blames_a_test = any(posixpath.basename(path) in after.output for path in _files_with_tests(edits))
    return bool(after.code) and blames_a_test and compiler_misses_a_name(after.output)


def _unbuilt_names(was: Mapping[str, NamedResult], edits: Mapping[str, Edit]) -> list[str]:
    """Returns what must pass once the build works. Nothing can be named if the runner gives no files."""
    if not all(test.file for test in was.values()):
        return []
    return [name for path in _files_with_tests(edits) for name in _to_pass(path, was, edits)]


def dropped(before: SuiteRun | None, after: SuiteRun, edits: Mapping[str, Edit]) -> list[NamedResult]:
    """Returns the tests that passed before, and that the edits have removed, renamed or set to be skipped."""
    if before is None:
        return []
    now = {test.name: test for test in after.tests}
    loaded = {test.file for test in after.tests if test.title}
    gone = []
    for test in before.tests:
        still_runs = test.name in now and now[test.name].outcome != SKIPPED
        if test.outcome != PASSED or still_runs:
            continue
        texts = [edit.after for path, edit in edits.items() if test.is_in(path) or _word_in(test, path, edit.before)]
        if not texts:
            continue
        would_have_run = test.file in loaded and after.command == before.command
        if would_have_run or test.word not in "".join(texts):
            gone.append(test)
    return gone


def _by_exit_code(before: SuiteRun | None, after: SuiteRun, runner_expected: bool) -> Red:
    if after.code == 0:
        return Red("No new test fails, so none would prove the change.")
    if before is not None and before.command == after.command:
        if before.code != 0:
            return Red("The command names no tests and failed before too, so its failure shows nothing.")
        if before.named:
            return Red("The tests did not run.")
        return Red()
    if runner_expected or _NEVER_STARTED.search(after.output):
        return Red("The tests did not run.")
    return Red()


def _is_writers_doing(test: NamedResult, was: Mapping[str, NamedResult], edits: Mapping[str, Edit]) -> bool:
    """Whether the failure is the test writer's doing."""
    old = was.get(test.name)
    if old and old.bad:
        # A new row in a table of cases changes the source of the old rows too, and makes none of them new.
        is_table = any(re.search(rf"{re.escape(test.word)}[/\[]", name) for name in was)
        return not is_table and _is_rewritten(test, edits)
    if any(test.is_in(path) or _word_in(test, path, edit.after) for path, edit in edits.items()):
        return True
    if test.outcome == BROKEN:  # as when a test imports a helper that was written, or shares a package with one
        return any(path in test.message or path.startswith(f"{test.file}/") for path in edits)
    # A new case in a data file shows as a test of a file that has not changed.
    only_data = not _files_with_tests(edits)
    if old:
        return only_data
    return not test.file or (only_data and any(known.file == test.file for known in was.values()))


def _word_in(test: NamedResult, path: str, text: str) -> bool:
    """Returns whether the text declares the test, for a runner that gives no file or only that of a whole crate."""
    vague = not test.file or (test.file.endswith(".rs") and path.endswith(".rs"))
    return vague and bool(test.word) and bool(source_of(test, text))


def _is_rewritten(test: NamedResult, edits: Mapping[str, Edit]) -> bool:
    its_edits = (edit for path, edit in edits.items() if test.is_in(path) or _word_in(test, path, edit.after))
    return any(set(source_of(test, edit.before)) - set(source_of(test, edit.after)) for edit in its_edits)


def source_of(test: NamedResult, text: str) -> list[str]:
    """Returns each line that declares a test of this title, with the lines indented under it."""
    if not test.word:
        return [text]
    if test.word not in text:
        return []
    word = re.escape(test.word)
    declared = rf"""['"`]{word}['"`]|\b(?:def|fn|fun|func|function|void) {word}\b"""
    return [block[0].strip() for block in re.finditer(rf"(?m)^([ \t]*).*(?:{declared}).*(?:\n+\1[ \t].*)*", text)]


def _stands_for(broken: NamedResult, edits: Mapping[str, Edit]) -> list[str]:
    """Returns the files whose tests must pass in the end: the one that cannot load, or those that it holds up."""
    if broken.runner in ("go", "cargo", "maven", "gradle") or broken.file.endswith("conftest.py") or not broken.file:
        return _files_with_tests(edits)
    return [broken.file]


def _to_pass(path: str, was: Mapping[str, NamedResult], edits: Mapping[str, Edit]) -> list[str]:
    """Returns a file that cannot load yet, and those of its old tests that may stand for a new one."""
    old = [test for test in was.values() if test.is_in(path) and test.outcome == PASSED]
    edit = edits.get(path, Edit("", ""))
    added = set(edit.after.splitlines()) - set(edit.before.splitlines())
    claims_more = any(re.search(r"assert|expect|\bt\.(?:Fatal|Error)", line) for line in added)
    kept = [test for test in old if path not in edits or source_of(test, edit.after)]
    return [path, *(test.name for test in kept if not claims_more or _is_rewritten(test, edits))]
