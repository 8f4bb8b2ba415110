"""A patch as a worker is shown it."""

from __future__ import annotations

from beeteam.proof import layout
from beeteam.repo.snapshots import Snapshots

_MAX_SOURCE = 12_000  # characters
_MAX_TESTS = 2_000  # characters
_MAX_LINE = 300


def shown_diff(snapshots: Snapshots, before: str, after: str) -> str:
    """Returns the source first, and then the start of the tests, so that no test can crowd the source out."""
    tests = layout.tests_among(snapshots, snapshots.changed(before, after), before, after)
    source_only = snapshots.overlay(after, before, tests)
    source = _within(snapshots.readable_diff(before, source_only), _MAX_SOURCE)
    return "\n".join([*source, *_within(snapshots.readable_diff(source_only, after), _MAX_TESTS)])


def _within(diff: bytes, limit: int) -> list[str]:
    """Returns whole lines up to the limit, without git's bookkeeping, and with a very long line shortened."""
    kept: list[str] = []
    for line in diff.decode("utf-8", "replace").split("\n")[:-1]:
        if line.startswith(("index ", "diff --git ")):
            continue
        shown = line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}…"
        limit -= len(shown) + 1
        if limit < 0:
            return [*kept, "… (For the rest, compare the two copies.)"]
        kept.append(shown)
    return kept
