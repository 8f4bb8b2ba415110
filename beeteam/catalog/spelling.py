"""Suggests the name that was probably meant."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable

from beeteam.text import one_line


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A sentence with a space after it, or "" if nothing is close."""
    names = {name.lower(): name for name in known}
    close = difflib.get_close_matches(given.lower()[:100], names, 1)
    return f'Did you mean "{names[close[0]]}"? ' if close else ""


def not_one_of(given: str, known: Collection[str]) -> str:
    return f'"{one_line(given, 60)}" is not one of {", ".join(known)}. {did_you_mean(given, known)}'.strip()
