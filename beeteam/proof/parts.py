"""Splits the change of a file into parts that can each be taken back."""

from __future__ import annotations

import ast
import difflib
import re
from pathlib import PurePosixPath
from typing import NamedTuple

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_PROSE = {".md", ".rst", ".adoc"}
_PROSE_NAMES = {"changelog", "changes", "history", "news", "readme", "authors", "license"}
_SLASH_COMMENTS = {".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".go", ".rs", ".java", ".kt", ".cs"}
_SLASH_COMMENTS |= {".c", ".h", ".cc", ".cpp", ".hpp", ".swift", ".scala", ".php"}
# A comment that a compiler reads, such as //go:build, is kept as a token.
_TOKEN = re.compile(
    r"""(?xs) (?P<comment> //(?!go:)[^\n]* | /\*.*?\*/ )
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | `(?:[^`\\]|\\.)*` | \w+ | \S"""
)


class Part(NamedTuple):
    """One stretch of changed lines. Its numbers start at 1, and are those of the file after the change."""

    line: int
    lines: range  # For a part that only deletes, this has the line that follows.
    without: bytes | None  # the file with this part taken back; None if there is then no file


def parts_of(path: str, before: bytes | None, after: bytes | None) -> list[Part]:
    """Returns the parts that can change what the code does: not prose, comments or formatting. None is no file."""
    name = PurePosixPath(path.lower())
    if name.suffix in _PROSE or (name.stem in _PROSE_NAMES and name.suffix in ("", ".txt")):
        return []
    old, new = ((text or b"").splitlines(keepends=True) for text in (before, after))
    if before is None or after is None or b"\0" in before + after:
        return [Part(1, range(1, len(new) + 1), before)]
    meaning = _meaning(name.suffix, after)
    if _meaning(name.suffix, before) == meaning:
        return []
    parts = []
    for tag, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        without = b"".join([*new[:start], *old[old_start:old_end], *new[end:]])
        if _meaning(name.suffix, without) != meaning:
            first = max(1, min(start + 1, len(new)))
            parts.append(Part(first, range(first, max(end, first) + 1), without))
    return parts


def _meaning(suffix: str, content: bytes) -> object:
    """Returns a value that is equal for two files that differ only in comments and formatting."""
    if suffix == ".py":
        try:
            return _syntax(content)
        except (SyntaxError, ValueError, RecursionError):
            return content
    if suffix in _SLASH_COMMENTS:
        return [token[0] for token in _TOKEN.finditer(content.decode("latin-1")) if not token["comment"]]
    return content


def _syntax(content: bytes) -> str:
    tree = ast.parse(content)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)
