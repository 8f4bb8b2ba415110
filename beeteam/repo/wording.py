"""Names files and commits in a message."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.text import one_line

_SHOWN = 20


def listed(names: Sequence[str]) -> str:
    """Returns the first names on one line, with the number of the others."""
    shown = ", ".join(one_line(name.encode("utf-8", "replace").decode()) for name in names[:_SHOWN])
    if len(names) <= _SHOWN:
        return shown
    return f"{shown} and {len(names) - _SHOWN:,} more"
