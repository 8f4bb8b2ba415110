"""Splits the change of a file into parts that can each be taken back."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from beeteam.proof import meaning
from beeteam.text import indentation

_PROSE = {".md", ".mdx", ".rst", ".adoc"}
_PROSE_NAMES = {"changelog", "changes", "history", "news", "readme", "authors", "license"}
_DOCS_FOLDERS = {"doc", "docs"}
_IN_DOCS = {".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}
_DECLARATION = re.compile(
    rb"\s*(?:@|#\[|/\*\*|///|(?:async|def|class|func|fn|fun|function|export|exports|pub|public|private|protected|static)\b)"
)


class Part(NamedTuple):
    """One stretch of changed lines. Its numbers start at 1, and are those of the file after the change."""

    line: int
    lines: range  # For a part that only deletes, this has the line that follows.
    without: bytes | None  # the file with this part taken back; None if there is then no file
    span: range = range(0)  # the positions of its own lines, from 0; empty if it only deletes
    old: bytes = b""  # what stood in their place


def is_prose(path: str) -> bool:
    """Returns whether the file is written for people alone, as docs and changelogs are."""
    name = PurePosixPath(path.lower())
    if name.parts[0] in _DOCS_FOLDERS and name.suffix in _IN_DOCS:
        return True
    return name.suffix in _PROSE or (name.stem in _PROSE_NAMES and name.suffix in ("", ".txt"))


def parts_of(path: str, before: bytes | None, after: bytes | None) -> list[Part]:
    """Returns the parts that can change what the code does: not prose, comments or formatting. None is no file."""
    if is_prose(path):
        return []
    name = PurePosixPath(path.lower())
    old = (before or b"").splitlines(keepends=True)
    new = (after or b"").splitlines(keepends=True)
    if after is None or b"\0" in (before or b"") + after:
        return [Part(1, range(1, len(new) + 1), before, range(len(new)), before or b"")]
    as_changed = meaning.of(name.suffix, after)
    if before is not None and meaning.of(name.suffix, before) == as_changed:
        return []
    parts = []
    for span, replaced in _stretches(old, new):
        without = b"".join([*new[: span.start], replaced, *new[span.stop :]])
        if meaning.of(name.suffix, without) == as_changed:
            continue
        first = max(1, min(span.start + 1, len(new)))
        lines = range(first, max(span.stop, first) + 1)
        leaves_no_file = before is None and not without
        parts.append(Part(first, lines, None if leaves_no_file else without, span, replaced))
    return parts


def taken_back(after: bytes | None, parts: Sequence[Part]) -> bytes | None:
    """Returns the file without these parts of its change, or None if there is then no file."""
    if len(parts) == 1:
        return parts[0].without
    lines = (after or b"").splitlines(keepends=True)
    for part in sorted(parts, key=lambda part: part.span.start, reverse=True):
        lines[part.span.start : part.span.stop] = [part.old]
    return b"".join(lines)


def _stretches(old: list[bytes], new: list[bytes]) -> Iterator[tuple[range, bytes]]:
    """Yields each stretch of new lines, with the text that it replaces. Each new declaration stands alone."""
    for tag, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        replaced = b"".join(old[old_start:old_end])
        for position in range(start + 1, end):
            if _opens_a_declaration(new, start, position):
                yield range(start, position), replaced
                start = position
                replaced = b""
        yield range(start, end), replaced


def _opens_a_declaration(lines: list[bytes], start: int, position: int) -> bool:
    """Whether a declaration starts at the position, after a blank line, and outside all that began since `start`."""
    if lines[position - 1].strip() or not _DECLARATION.match(lines[position]):
        return False
    above = [line for line in lines[start:position] if line.strip()]
    if not above or indentation(lines[position]) > min(map(indentation, above)):
        return False
    text = b"".join(above)
    return all(text.count(opening) == text.count(closing) for opening, closing in (b"{}", b"()", b"[]"))
