"""Reads the hunks of one file's patch."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class Row(NamedTuple):
    """A line of a hunk, with its sign. `old` and `new` count the lines of each side, up to and with this one."""

    hunk: int
    old: int
    new: int
    text: str


def rows(patch: str) -> Iterator[Row]:
    """Yields each line of the patch's hunks, with its line numbers."""
    hunk = old = new = 0
    inside = False
    for text in patch.split("\n"):
        header = _HEADER.match(text)
        if header:
            hunk += 1
            old = max(int(header[1]) - 1, 0)
            new = max(int(header[2]) - 1, 0)
            inside = True
        elif inside and text.startswith((" ", "+", "-")):
            if text[0] != "+":
                old += 1
            if text[0] != "-":
                new += 1
            yield Row(hunk, old, new, text)
        elif text.startswith("diff --git "):
            inside = False


def fingerprint(patch: str) -> str:
    """Returns a hash that is the same for the same change, also after a rebase has moved its lines."""
    words = re.sub(r"(?m)^(?:index |similarity index |@@ ).*$", "", patch)
    return hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:16]


def cut(patch: str, parts: int) -> list[str]:
    """Returns the patch as that many patches of about one length, whose hunks keep their true line numbers."""
    all_rows = list(rows(patch))
    if not all_rows:
        return [patch]
    header = patch.partition("\n@@ ")[0] + "\n"
    size = math.ceil(len(all_rows) / parts)
    return [header + text_of(all_rows[first : first + size]) for first in range(0, len(all_rows), size)]


def text_of(some: list[Row]) -> str:
    """Returns the rows as whole hunks, each with a header that counts them."""
    by_hunk: dict[int, list[Row]] = {}
    for row in some:
        by_hunk.setdefault(row.hunk, []).append(row)
    lines = []
    for hunk in by_hunk.values():
        lines.append(_header(hunk))
        lines += [row.text for row in hunk]
    return "\n".join(lines) + "\n"


def _header(hunk: list[Row]) -> str:
    old_length = sum(row.text[0] != "+" for row in hunk)
    new_length = sum(row.text[0] != "-" for row in hunk)
    old_start = hunk[-1].old - max(old_length - 1, 0)
    new_start = hunk[-1].new - max(new_length - 1, 0)
    return f"@@ -{old_start},{old_length} +{new_start},{new_length} @@"
