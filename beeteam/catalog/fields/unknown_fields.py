"""Words the one warning about all the fields of a file that bee-team does not know."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from beeteam.catalog.spelling import closest, folded
from beeteam.text import one_line

_MOST_NAMED = 12
# What other formats call a field. They are too far from ours to be found by spelling.
_ELSEWHERE = {"allowedtools": "tools", "deniedtools": "disallowedTools", "blockedtools": "disallowedTools"}


def meant(field: str, known: Collection[str]) -> str:
    """Returns the known field that this one is probably a slip for, or ""."""
    other = _ELSEWHERE.get(folded(field), "")
    return other if other in known else closest(field, known, cutoff=0.75)


def worded(unknown: Mapping[str, Collection[str]]) -> tuple[str, str]:
    """Returns the cause and the remedy. `unknown` gives each field the known ones that could stand in its place."""
    named = {one_line(field, 40): meant(field, known) for field, known in list(unknown.items())[:_MOST_NAMED]}
    names = ", ".join(f'"{field}"' for field in named)
    if len(unknown) > len(named):
        names += f" and {len(unknown) - len(named):,} more"
    if len(unknown) == 1:
        subject = f"the field {names} is"
        hints = [f'Did you mean "{right}"? ' for right in named.values() if right]
    else:
        subject = f"the fields {names} are"
        hints = [f'Did you mean "{right}" for "{field}"? ' for field, right in named.items() if right]
    return f"{subject} unknown, and ignored.", "".join(hints) + "See docs/recipes.md."
