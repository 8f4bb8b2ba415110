"""Compares names loosely, and suggests the one that was probably meant."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable

from beeteam.text import one_line


def folded(word: str) -> str:
    """Returns the word without letter case and separators."""
    return re.sub(r"[\s_-]", "", word).lower()


def closest(word: str, known: Iterable[str], *, cutoff: float = 0.6) -> str:
    """Returns the known name that is most like the given one, or "" if none is close."""
    names = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower()[:100], names, 1, cutoff)
    return names[close[0]] if close else ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Returns a question that suggests the closest name, with a space after it, or "" if none is close."""
    close = closest(word, known)
    return f'Did you mean "{close}"? ' if close else ""


def not_one_of(word: str, known: Collection[str]) -> str:
    """Returns the sentences that reject a word, list the known ones and suggest the closest."""
    return f'"{one_line(word, 60)}" is not one of {", ".join(known)}. {did_you_mean(word, known)}'.strip()
