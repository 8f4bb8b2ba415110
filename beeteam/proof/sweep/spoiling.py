"""Spoils changed lines on purpose. A sweep that then prints something else has reached them.

A file that no longer loads would change every sweep that imports it, and show nothing. So a line is spoiled in one of
two ways that leave the file whole: with a trap that goes off when the line is run, or with another value or operator.
"""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from beeteam.text import indentation

_MOST_TRAPS = 2
_MOST_SWAPS = 3
_THROW = 'if ({}) throw new Error("spoiled"); '
_TRAPS = {
    **dict.fromkeys((".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".java", ".php"), _THROW),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".hpp"), 'if (sizeof "{}" == sizeof "true") __builtin_trap(); '),
    ".cs": 'if ({}) throw new System.Exception("spoiled"); ',
    ".go": 'if {} {{ panic("spoiled") }}; ',
    ".rs": 'if {} {{ panic!("spoiled") }} ',
}
_OPPOSITES = [("==", "!="), ("<=", ">"), (">=", "<"), ("===", "!=="), ("+", "-"), ("*", "/"), ("&&", "||")]
_OPPOSITES += [("and", "or"), ("True", "False"), ("true", "false")]
_SWAPS = {**dict(_OPPOSITES), **{second: first for first, second in _OPPOSITES}}
_TOKEN = re.compile(
    r"""(?x) (?P<comment> (?:^\s*(?://|/?\*)|\#).* )
    | (?P<text> "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' )
    | (?P<number> (?<![\w.])\d{1,15}(?!\w) )
    | (?<=\ )(?:[=!]==?|[<>]=?|[-+*/]|&&|\|\||and|or)(?=\ ) | \b(?:[Tt]rue|[Ff]alse)\b"""
)
_IMPORT = re.compile(r"\s*(?:import|from|use|#include)\b|.*\brequire\(")


class Spoiled(NamedTuple):
    """A file with one line spoiled."""

    text: str
    is_trap: bool  # A trap may end the sweep. After a swap, only a line with another output counts.
    disarmed: str | None = None  # the same trap switched off, where nothing else shows that the file still loads


def spoil(path: str, text: str, numbers: Sequence[int]) -> list[Spoiled]:
    """Returns a few ways to spoil the lines of those numbers, which start at 1. The likeliest to show comes first."""
    rows = re.findall(r"[^\n]*\n|[^\n]+", text)
    numbers = [number for number in numbers if 1 <= number <= len(rows)]
    suffix = PurePosixPath(path).suffix.lower()
    traps = _python_traps(rows, numbers) if suffix == ".py" else _traps(_TRAPS.get(suffix), rows, numbers)
    return [*itertools.islice(traps, _MOST_TRAPS), *itertools.islice(_swaps(rows, numbers), _MOST_SWAPS)]


def _with_row(rows: Sequence[str], number: int, row: str) -> str:
    return "".join([*rows[: number - 1], row, *rows[number:]])


def _python_traps(rows: Sequence[str], numbers: Sequence[int]) -> Iterator[Spoiled]:
    """Only a function's own statements get a trap, since all others are run by the import."""
    tree = _parsed("".join(rows))
    if tree is None:
        return
    functions = [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    places: dict[tuple[int, int], None] = {}
    for number in numbers:
        inside = [node for function in functions if _spans(function, number) for node in ast.walk(function)]
        around = [node for node in inside if isinstance(node, ast.stmt) and _spans(node, number)]
        if around:
            statement = max(around, key=lambda node: node.lineno)
            if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
                statement = statement.body[0]
            places[statement.lineno, statement.col_offset] = None
    for number, column in places:
        row = rows[number - 1].encode("utf-8", "surrogateescape")
        head = row[:column].decode("utf-8", "surrogateescape")
        rest = row[column:].decode("utf-8", "surrogateescape")
        separator = "; " if head.strip() else f"\n{head}"
        spoiled = _with_row(rows, number, f'{head}raise RuntimeError("spoiled"){separator}{rest}')
        if _parsed(spoiled):
            yield Spoiled(spoiled, is_trap=True)


def _parsed(source: str) -> ast.Module | None:
    try:
        return ast.parse(source.encode("utf-8", "surrogateescape"))
    except (SyntaxError, ValueError):
        return None


def _spans(node: ast.stmt, number: int) -> bool:
    return node.lineno <= number <= (node.end_lineno or node.lineno)


def _traps(trap: str | None, rows: Sequence[str], numbers: Sequence[int]) -> Iterator[Spoiled]:
    """A trap goes before an indented line, or into the block that a line such as a function's first opens."""
    if trap is None:
        return
    for number in numbers:
        row = rows[number - 1]
        if row.rstrip().endswith("{") and "(" in row:
            column = len(row.rstrip())
        elif indentation(row) and re.match(r"\s*[\w$(\[]", row):
            column = indentation(row)
        else:
            continue
        armed = _with_row(rows, number, row[:column] + trap.format("true") + row[column:])
        disarmed = _with_row(rows, number, row[:column] + trap.format("false") + row[column:])
        yield Spoiled(armed, is_trap=True, disarmed=disarmed)


def _swaps(rows: Sequence[str], numbers: Sequence[int]) -> Iterator[Spoiled]:
    for number in numbers:
        row = rows[number - 1]
        if _IMPORT.match(row) or '"""' in row:
            continue
        for token in _TOKEN.finditer(row):
            if not token["comment"]:
                swapped = row[: token.start()] + _other(token) + row[token.end() :]
                yield Spoiled(_with_row(rows, number, swapped), is_trap=False)


def _other(token: re.Match[str]) -> str:
    if token["text"]:
        return f"{token[0][:-1]}~{token[0][-1]}"
    if token["number"]:
        return str(int(token[0]) + 1)
    return _SWAPS[token[0]]
