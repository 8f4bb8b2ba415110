"""Splits a patch into files and whole hunks, which is what the client's element for a diff can draw."""

from __future__ import annotations

import re
from typing import NamedTuple

from beeteam.repo.scope import hunks

_FILE_HEADER = re.compile(r'(?m)^diff --git "?a/.* "?b/(.*?)"?$')
_NEXT_MAIL = re.compile(r"(?m)^From 0{40} ")  # in the patch of several bugs


class FileDiff(NamedTuple):
    path: str
    hunks: str  # empty for a binary file, or one whose lines are as they were


def by_file(patch: str, most: int) -> tuple[list[FileDiff], int]:
    """Returns the files of the patch as far as its first `most` lines of code, and how many lines follow them."""
    _, *parts = _FILE_HEADER.split(patch)
    shown = []
    left_out = 0
    for path, text in zip(parts[::2], parts[1::2]):
        rows = list(hunks.rows(_NEXT_MAIL.split(text)[0]))
        kept = rows[:most]
        if most:
            shown.append(FileDiff(path, hunks.text_of(kept).strip("\n")))
        most -= len(kept)
        left_out += len(rows) - len(kept)
    return shown, left_out
