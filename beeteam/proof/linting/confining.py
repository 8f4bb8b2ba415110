"""Keeps a formatter to the lines that a patch has written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Lines = Sequence[bytes]


def confined(before: bytes, patched: bytes, formatted: bytes) -> bytes:
    """Returns `patched` with those changes of `formatted` that alter no line which `before` had already."""
    if not before:
        return formatted
    if b"\r\n" in before and b"\r\n" not in formatted:  # The patch's lines must end as those around them do.
        formatted = formatted.replace(b"\n", b"\r\n")
    old = before.splitlines(keepends=True)
    lines = patched.splitlines(keepends=True)
    new = formatted.splitlines(keepends=True)
    is_written = [True] * len(lines)
    for _, start, size in SequenceMatcher(None, old, lines, autojunk=False).get_matching_blocks():
        is_written[start : start + size] = [False] * size
    kept: list[bytes] = []
    for start, end, replacement in _changes(lines, new):
        if _is_the_patchs(is_written, start, end):
            kept += replacement
        else:
            kept += lines[start:end]
    return b"".join(kept)


def moved_line(written: bytes, formatted: bytes, number: int) -> int:
    """Returns the number that a line has after formatting, found by the letters and digits before it."""
    letters = len(re.findall(rb"\w", b"".join(written.splitlines()[: number - 1])))
    for new_number, line in enumerate(formatted.splitlines(), 1):
        letters -= len(re.findall(rb"\w", line))
        if letters < 0:
            return new_number
    return number


def _is_the_patchs(is_written: Sequence[bool], start: int, end: int) -> bool:
    if start == end:  # Lines are only put in, which may happen beside a line of the patch.
        return any(is_written[max(0, start - 1) : start + 1])
    return all(is_written[start:end])


def _changes(lines: Lines, new: Lines) -> Iterator[tuple[int, int, Lines]]:
    """Yields each range of `lines`, in order and as small as can be, with what the formatter has made of it."""
    for _, start, end, new_start, new_end in SequenceMatcher(None, lines, new, autojunk=False).get_opcodes():
        ours = _cuts(lines, start, end)
        theirs = _cuts(new, new_start, new_end)
        shared = [(ours[place], theirs[place]) for place in ours if place in theirs]
        for stop, new_stop in [*shared, (end, new_end)]:
            yield start, stop, new[new_start:new_stop]
            start = stop
            new_start = new_stop


def _cuts(lines: Lines, start: int, end: int) -> dict[tuple[int, bool], int]:
    """Returns where a range can be cut, by the letters and digits before that place, which formatting leaves alone.

    Each count has two places: after the code, with its closing brackets, and after the blank lines that follow.
    """
    letters = 0
    cuts = {(0, False): start, (0, True): start}
    for number in range(start, end):
        letters += len(re.findall(rb"\w", lines[number]))
        if lines[number].strip():
            cuts[letters, False] = number + 1
        cuts[letters, True] = number + 1
    return cuts
