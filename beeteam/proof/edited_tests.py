"""What a diff does to the project's tests: which it removes, and which expectations it changes."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from beeteam.proof import inline_tests, layout
from beeteam.proof.results import NamedResult
from beeteam.repo.snapshots import Snapshots
from beeteam.text import indentation

_IMPORT = re.compile(r"\s*(?:import |from \S+ import |use \S.*;\s*$|(?:const|let|var) .* = require\([^()]*\);?\s*$)")
_PREAMBLE = re.compile(r"\s*(?:@|#|//)")
_DECLARATION = re.compile(r"\s*(?:(?:async )?def test|class \w*Test|func Test|(?:async )?fn |(?:test|it|describe)\()")
_TEST_FUNCTION = re.compile(r"\s*(?:(?:async )?def test|func Test|(?:test|it)\()")
_COMMENT = re.compile(r"\s*(?:#(?!\[)|//)")
_ASSERTION = re.compile(r"assert|\bexpect\b|\bshould\b|\braises\b|\bt\.\w+\(|\brequire\.|>>>", re.I)
# An assertion about a constant, which cannot fail.
_EMPTY_ASSERTION = re.compile(r"(?:assert[\w.!]*|expect)[ (]+(?:true|1)\s*(?:[,);]|$)|\b[Oo]r True\b", re.I)
_WAY_OUT = re.compile(
    r"\s*(?:(?:if .*[:){] *)?return;?[ }]*$|except\b|\}? *catch\b|.*(?:[.@](?i:skip)|xfail|#\[ignore))"
)


@dataclass(frozen=True)
class Edit:
    """The tests in one file, before and after a change. The text is "" where there are none."""

    before: str
    after: str


@dataclass(frozen=True)
class Hunk:
    """Lines of a test that a change replaces, removes or adds."""

    line: int  # where it starts in the old file
    old: list[str]
    new: list[str]


def between(snapshots: Snapshots, base: str, changed: str) -> dict[str, Edit]:
    """Returns the tests that differ between two snapshots, by path: test files, and tests beside the code."""
    edits = {}
    for path in snapshots.changed(base, changed):
        if layout.is_test(snapshots, path, base, changed):
            edits[path] = Edit(text_of(snapshots, base, path), text_of(snapshots, changed, path))
        elif inline_tests.may_hold_tests(path):
            before = inline_tests.tests_of(path, text_of(snapshots, base, path))
            after = inline_tests.tests_of(path, text_of(snapshots, changed, path))
            edit = Edit(before, after)
            if edit.before.split() != edit.after.split():
                edits[path] = edit
    return edits


def text_of(snapshots: Snapshots, snapshot: str, path: str) -> str:
    """Returns the file's text, which encodes back to its very bytes, or "" if there is no such file."""
    return (snapshots.read(snapshot, path) or b"").decode("utf-8", "surrogateescape")


def has_inline_tests(snapshots: Snapshots, snapshot: str, path: str) -> bool:
    """Says whether the file is source code with tests beside it."""
    if not inline_tests.may_hold_tests(path) or layout.is_test(snapshots, path, snapshot):
        return False
    return bool(inline_tests.tests_of(path, text_of(snapshots, snapshot, path)))


def changes_code(snapshots: Snapshots, base: str, changed: str, path: str) -> bool:
    """Says whether a file that differs between two snapshots does so in more than its tests."""
    if layout.is_test(snapshots, path, base, changed):
        return False
    if not has_inline_tests(snapshots, changed, path):
        return True
    return not inline_tests.have_same_code(path, text_of(snapshots, base, path), text_of(snapshots, changed, path))


def hunks(edit: Edit) -> Iterator[Hunk]:
    """Yields each place where the tests differ in more than blank lines, line ends and imports."""
    old = _lines(edit.before)
    new = _lines(edit.after)
    numbers = [*old, max(old, default=0) + 1]
    old_lines = list(old.values())
    new_lines = list(new.values())
    for tag, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        if tag != "equal":
            yield Hunk(numbers[start], old_lines[start:stop], new_lines[new_start:new_stop])


def only_adds_tests(edit: Edit) -> bool:
    """Says whether the edit surely leaves each old test as it was."""
    return all(is_new_test(edit, hunk) for hunk in hunks(edit))


def is_new_test(edit: Edit, hunk: Hunk) -> bool:
    """Says whether the hunk only adds whole tests. One with an old test's name does not, since it may hide that."""
    code = [line for line in hunk.new if not _PREAMBLE.match(line)]
    if hunk.old or not code or not _DECLARATION.match(code[0]):
        return False
    return set(_lines(edit.before).values()).isdisjoint(filter(_DECLARATION.match, code))


def rewrites_tests(edit: Edit) -> bool:
    """Says whether the edit may change what an old test does."""
    return bool(edit.before) and not only_adds_tests(edit)


def tests_added(edit: Edit) -> int:
    """Returns how many more tests the file declares, as far as its text tells."""
    return _declarations(edit.after) - _declarations(edit.before)


def weakens(edits: Collection[Edit]) -> bool:
    """Says whether the edits leave fewer assertions that can fail, or add a way around them."""
    old = [line for edit in edits for line in edit.before.splitlines()]
    new = [line for edit in edits for line in edit.after.splitlines()]
    return _assertions(new) < _assertions(old) or _ways_out(new) > _ways_out(old)


def removes(edits: Mapping[str, Edit], test: NamedResult) -> bool:
    """Says whether the edits themselves explain why the test no longer runs under its name."""
    title = re.sub(r" \(\d+\)$", "", test.title)
    names = [name for name in re.split(r"::| > ", title) if name]
    for path, edit in edits.items():
        if not edit.after and _count(PurePosixPath(path).stem, test.title):  # It was that case's data.
            return True
        if test.file and not test.is_in(path):
            continue
        if any(_count(name, edit.after) < _count(name, edit.before) for name in (*names, test.word)):
            return True
        # The name of a case is often made from its parameters, and then stands nowhere in the file.
        is_generated = not names or not _count(names[-1], edit.before)
        if test.file and is_generated and any(_may_remove_a_case(edit, hunk, names) for hunk in hunks(edit)):
            return True
    return False


def _may_remove_a_case(edit: Edit, hunk: Hunk, names: list[str]) -> bool:
    """An edit to comments, or in the body of another test, cannot take a case away from the test with these names."""
    if all(_COMMENT.match(line) for line in hunk.old):
        return False
    enclosing = _enclosing_test(edit, hunk)
    return not enclosing or not names or any(_count(name.partition("[")[0], enclosing) for name in names)


def _enclosing_test(edit: Edit, hunk: Hunk) -> str | None:
    """Returns the line that declares the test in whose body the hunk starts, going by indentation."""
    depth = indentation(hunk.old[0])
    above = [line for number, line in _lines(edit.before).items() if number < hunk.line]
    for line in reversed(above):
        if indentation(line) < depth:
            depth = indentation(line)
            if _TEST_FUNCTION.match(line):
                return line
    return None


def _lines(text: str) -> dict[int, str]:
    numbered = enumerate(text.removeprefix("\ufeff").split("\n"), 1)
    return {number: line.rstrip() for number, line in numbered if line.strip() and not _IMPORT.match(line)}


def _count(name: str, text: str) -> int:
    if not name:
        return 0
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _declarations(text: str) -> int:
    return sum(1 for line in text.split("\n") if _DECLARATION.match(line))


def _assertions(lines: list[str]) -> int:
    code = (line for line in lines if not line.lstrip().startswith(("#", "// ")) and not _IMPORT.match(line))
    return sum(1 for line in code if _ASSERTION.search(line) and not _EMPTY_ASSERTION.search(line))


def _ways_out(lines: list[str]) -> int:
    return sum(1 for line in lines if _WAY_OUT.match(line))
