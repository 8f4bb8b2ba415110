"""Reads the hunks of one file's patch."""

from __future__ import annotations

import hashlib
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
    hunk = old = new = 0
    inside = False
    for text in patch.split("\n"):
        if header := _HEADER.match(text):
            hunk, old, new, inside = hunk + 1, max(int(header[1]) - 1, 0), max(int(header[2]) - 1, 0), True
        elif inside and text.startswith((" ", "+", "-")):
            old, new = old + (text[0] != "+"), new + (text[0] != "-")
            yield Row(hunk, old, new, text)
        elif text.startswith("diff --git "):
            inside = False


def fingerprint(patch: str) -> str:
    """The same for the same change, also after a rebase has moved its lines."""
    words = re.sub(r"(?m)^(?:index |similarity index |@@ ).*$", "", patch)
    return hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:16]


def cut(patch: str, parts: int) -> list[str]:
    """The patch as that many patches of about one length, whose hunks keep their true line numbers."""
    header, every = patch.partition("\n@@ ")[0] + "\n", list(rows(patch))
    size = -(-len(every) // parts)
    return [header + text_of(every[first : first + size]) for first in range(0, len(every), size)] if size else [patch]


def text_of(some: list[Row]) -> str:
    """Returns the rows as whole hunks, each with a header that counts them."""
    by_hunk: dict[int, list[Row]] = {}
    for row in some:
        by_hunk.setdefault(row.hunk, []).append(row)
    lines = []
    for hunk in by_hunk.values():
        old, new = (sum(row.text[0] != sign for row in hunk) for sign in "+-")
        starts = hunk[-1].old - max(old - 1, 0), hunk[-1].new - max(new - 1, 0)
        lines += [f"@@ -{starts[0]},{old} +{starts[1]},{new} @@", *(row.text for row in hunk)]
    return "\n".join(lines) + "\n"
