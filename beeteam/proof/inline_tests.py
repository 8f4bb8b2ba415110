"""Tells the tests in a source file from its code: Rust's `#[cfg(test)]`, doctests, and vitest's in-source tests."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

_RUST_TEST = re.compile(r"(?m)^[ \t]*#\[(?:cfg\((?:all\((?:[^()]*, *)?)?test\b|(?:\w+::)*test\b)")
_RUST_DOCS = re.compile(r"(?m)(?:^[ \t]*//[/!].*\n)+")
_RUST_LITERAL = re.compile(
    r"""(?sx) //[^\n]* | /\*.*?\*/ | \b[bc]?r(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.[^']{0,8}|[^'\\])'"""
)
_VITEST_TEST = re.compile(r"(?m)^[ \t]*if \(import\.meta\.vitest\) *(?=\{)")
_SCRIPT_LITERAL = re.compile(
    r"""(?x) //.* | (?s:/\*.*?\*/) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | (?s:`(?:\\.|[^`\\])*`)
    | (?:(?<=[(=,])|(?<=[=,]\ ))/(?:\\.|[^/\\\n])+/"""
)
# In a page, an example goes on to a blank line or to the end of its fence.
_EXAMPLE = re.compile(r"(?m)^[ \t]*>>> .*(?:\n(?![ \t]*(?:```|~~~))[ \t]*\S.*)*")
_KEYWORD = re.compile(r"\b(?:fn|impl|struct|enum|trait|type)\b(?!\()")
_LINE = re.compile(r".*\n|.+")

# Where a block belongs: right before the next line of code, right after the last one, or anywhere at the top level.
_Place = Literal["before", "after", "anywhere"]


@dataclass(frozen=True)
class _Block:
    """Whole lines that hold tests, counted from 0."""

    lines: range
    place: _Place


def may_hold_tests(path: str) -> bool:
    """Says whether files of this language can have tests beside their code."""
    return PurePosixPath(path).suffix in _FINDERS


def tests_of(path: str, text: str) -> str:
    """Returns the file with its code blanked, so that each test keeps its line number, or "" if it has no test."""
    numbers = {number for block in _blocks(path, text) for number in block.lines}
    if not numbers:
        return ""
    return "".join(line if number in numbers else "\n" for number, line in enumerate(_LINE.findall(text)))


def have_same_code(path: str, one: str, other: str) -> bool:
    """Says whether two versions of a file differ only in their tests and in blank lines."""
    return _code_lines(path, one) == _code_lines(path, other)


def _code_lines(path: str, text: str) -> list[str]:
    code, _ = _split(path, text)
    return [line.rstrip() for line in code if line.strip()]


def laid_over(path: str, code_from: str, tests_from: str) -> str:
    """Returns the code of one version of a file with the tests of another.

    A test that belongs to a piece of code which the first version lacks is left out.
    """
    if have_same_code(path, code_from, tests_from):
        return tests_from
    code, _ = _split(path, _with_line_end(code_from))
    their_code, tests = _split(path, tests_from)
    matches = difflib.SequenceMatcher(None, their_code, code, autojunk=False).get_opcodes()
    inserts = [""] * (len(code) + 1)
    for position, place, text in tests:
        for index in _positions(matches, position, place, len(code)):
            inserts[index] += _with_line_end(text)
    return "".join(insert + line for insert, line in zip(inserts, [*code, ""]))


def _with_line_end(text: str) -> str:
    return text.removesuffix("\n") + "\n"


def _positions(matches: Sequence[tuple[str, int, int, int, int]], position: int, place: _Place, end: int) -> list[int]:
    """Finds where a block goes among the other version's lines of code. There is one such place, or none."""
    if place == "anywhere":
        return [end]
    is_after = place == "after"
    anchor = position - 1 if is_after else position
    for tag, start, stop, other_start, other_stop in matches:
        if start <= anchor < stop and (tag == "equal" or stop - start == other_stop - other_start):
            return [position - start + other_start]
        if tag == "replace" and is_after and anchor == stop - 1:
            return [other_stop]
        if tag == "replace" and not is_after and anchor == start:
            return [other_start]
    return [0] if position == 0 else []


def _split(path: str, text: str) -> tuple[list[str], list[tuple[int, _Place, str]]]:
    """Returns the lines of code, and each block's text with the number of lines of code above it."""
    lines = _LINE.findall(text)
    code: list[str] = []
    tests = []
    done = 0
    for block in sorted(_blocks(path, text), key=lambda block: block.lines.start):
        if block.lines.start >= done:  # Otherwise it lies inside the last block.
            code += lines[done : block.lines.start]
            done = block.lines.stop
            tests.append((len(code), block.place, "".join(lines[block.lines.start : done])))
    return code + lines[done:], tests


def _blocks(path: str, text: str) -> list[_Block]:
    finder = _FINDERS.get(PurePosixPath(path).suffix)
    return list(finder(text)) if finder else []


def _rust_blocks(text: str) -> Iterator[_Block]:
    if "test" in text:
        yield from _items(text, _RUST_TEST, _RUST_LITERAL)
    for docs in _RUST_DOCS.finditer(text):
        if "```" in docs[0]:
            is_about_its_module = docs[0].lstrip().startswith("//!")
            yield _Block(_lines(text, docs.start(), docs.end() - 1), "after" if is_about_its_module else "before")


def _vitest_blocks(text: str) -> Iterator[_Block]:
    if "import.meta.vitest" in text:
        yield from _items(text, _VITEST_TEST, _SCRIPT_LITERAL)


def _doctest_blocks(text: str) -> Iterator[_Block]:
    if ">>>" not in text:
        return
    try:
        tree = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError):
        return
    lines = _LINE.findall(text)
    for node in ast.walk(tree):
        if not isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
            continue
        if ">>>" in (ast.get_docstring(node) or ""):
            docstring = node.body[0]
            if not lines[docstring.lineno - 1][: docstring.col_offset].strip():
                yield _Block(range(docstring.lineno - 1, docstring.end_lineno or 0), "after")


def _page_blocks(text: str) -> Iterator[_Block]:
    for example in _EXAMPLE.finditer(text):
        yield _Block(_lines(text, example.start(), example.end()), "after")


def _items(text: str, opening: re.Pattern[str], literal: re.Pattern[str]) -> Iterator[_Block]:
    """Finds each item that starts with `opening`, with the attributes above it. Brackets in literals do not count."""
    bare = literal.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    lines = _LINE.findall(text)
    end = 0
    for item in opening.finditer(bare):
        if item.start() < end:
            continue
        end = _end_of_item(bare, item.start())
        span = _lines(text, item.start(), end)
        first = span.start
        while first and lines[first - 1].lstrip().startswith(("#[", "///")):
            first -= 1
        is_indented = item[0][0] in " \t"
        yield _Block(range(first, span.stop), "after" if is_indented else "anywhere")


def _end_of_item(bare: str, start: int) -> int:
    """Returns where the item ends: at its closing brace or its semicolon, or at a field's comma."""
    depth = 0
    for mark in re.compile(r"[(\[{}\]);]|,(?=\s*$)", re.M).finditer(bare, start):
        if mark[0] in "([{":
            depth += 1
        elif mark[0] in ")]}":
            depth -= 1
        is_in_a_signature = mark[0] == "," and not depth and _KEYWORD.search(bare, start, mark.start())
        if depth <= 0 and mark[0] in "};," and not is_in_a_signature:
            return mark.start()
    return len(bare) - 1


def _lines(text: str, start: int, end: int) -> range:
    return range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)


_FINDERS: dict[str, Callable[[str], Iterator[_Block]]] = {
    ".rs": _rust_blocks,
    ".py": _doctest_blocks,
    **dict.fromkeys((".md", ".rst"), _page_blocks),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts"), _vitest_blocks),
}
