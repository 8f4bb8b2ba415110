"""The bound on how far an opponent may make a patch grow."""

from __future__ import annotations

from beeteam.proof import layout
from beeteam.repo.snapshots import Snapshots

_SMALL_MEND = 20  # source lines that a gap's mend may always add


def source_lines(snapshots: Snapshots, base: str, patch: str) -> int:
    """Returns the lines that the patch adds and removes outside tests."""
    counts = snapshots.line_counts(base, patch)
    tests = layout.tests_among(snapshots, [path for path, _, _ in counts], base, patch)
    return sum(added + removed for path, added, removed in counts if path not in tests)


def room_for_a_gap(lines: int) -> int:
    """Returns how many source lines the mend of a gap may add to a patch of that many."""
    return max(_SMALL_MEND, lines)


def advice(lines: int) -> str:
    """Returns what a solver whose patch has that many source lines is told after the faults that were found."""
    return (
        "Mend the cause of these, and not only their examples, with as few lines as you can. Keep your own check "
        "passing. Decline a gap that is another bug, or whose mend would add more than "
        f"{room_for_a_gap(lines):,} source lines: it becomes a follow-up. "
        'Give "declined": [{"id": "…", "reason": "…"}], and take its test out of your copy. '
        "A regression cannot be declined."
    )
