"""Compares names loosely, and suggests the one that was probably meant."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable

from beeteam.text import one_line


def folded(word: str) -> str:
    """The word without letter case and separators."""
    return re.sub(r"[\s_-]", "", word).lower()


def closest(given: str, known: Iterable[str], *, cutoff: float = 0.6) -> str:
    """The known name that is most like the given one, or "" if none is close."""
    names = {name.lower(): name for name in known}
    close = difflib.get_close_matches(given.lower()[:100], names, 1, cutoff)
    return names[close[0]] if close else ""


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A sentence with a space after it, or "" if nothing is close."""
    close = closest(given, known)
    return f'Did you mean "{close}"? ' if close else ""


def not_one_of(given: str, known: Collection[str]) -> str:
    return f'"{one_line(given, 60)}" is not one of {", ".join(known)}. {did_you_mean(given, known)}'.strip()
