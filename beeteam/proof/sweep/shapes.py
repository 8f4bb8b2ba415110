"""Names the shape of the difference between two outputs.

A name holds nothing of the data but an error's class, so thousands of differences fall into a few shapes, and a shape
keeps its name from one patch to the next.
"""

from __future__ import annotations

import json
import re
from typing import Any

MISSING = "the line is missing"
NEW = "the line is new"
SAME = "the output is the same"
_ERROR = re.compile(r"\b(?:[A-Z]\w{0,40})?(?:Error|Exception)\b")
_ERROR_WITHIN = 60  # characters from the start of a text
_TYPES = {
    type(None): "null",
    bool: "a boolean",
    int: "an integer",
    float: "a decimal",
    str: "text",
    list: "a list",
    dict: "an object",
}


def shape_of(before: str | None, after: str | None) -> str:
    """Returns the name of the difference between two outputs in JSON. None stands for a line that was not printed."""
    if before is None:
        return NEW
    if after is None:
        return MISSING
    old = json.loads(before)
    if before == after:
        return _of_same(old)
    new = json.loads(after)
    where = ""
    while inner := _first_differing_members(old, new):
        old, new = inner
        where = "in one member, "
    return where + _difference(old, new)


def _of_same(value: Any) -> str:
    """Lines that give one error are kept apart from those that give another, or a wrong result."""
    if _type_of(value) in _TYPES.values():
        return SAME
    return f"the same {_type_of(value)}"


def _first_differing_members(old: Any, new: Any) -> tuple[Any, Any] | None:
    """For two lists or objects of the same layout, returns the first pair of members that differ."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        pairs = [(old[key], new[key]) for key in old]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and not _is_reordered(old, new):
        pairs = list(zip(old, new))
    else:
        return None
    return next((pair for pair in pairs if repr(pair[0]) != repr(pair[1])), None)


def _is_reordered(old: list[Any], new: list[Any]) -> bool:
    return sorted(map(repr, old)) == sorted(map(repr, new))


def _difference(old: Any, new: Any) -> str:
    if _type_of(old) != _type_of(new):
        return f"{_type_of(old)} becomes {_type_of(new)}"
    if _type_of(old) not in _TYPES.values():
        return f"the message of {_type_of(old)} differs"
    if isinstance(old, bool):
        return f"{json.dumps(old)} becomes {json.dumps(new)}"
    if isinstance(old, str):
        return _of_texts(old, new)
    if isinstance(old, dict):
        return _of_keys(set(old), set(new))
    if isinstance(old, list):
        if len(old) == len(new):
            return "a list is reordered"
        return "a list grows" if len(new) > len(old) else "a list shrinks"
    return "a number rises" if new > old else "a number falls"


def _type_of(value: Any) -> str:
    """A sweep prints an error as text that names its class, or as an object that has such a text under `error`."""
    text = value.get("error") if isinstance(value, dict) else value
    if isinstance(text, str):
        error = _ERROR.search(text[:_ERROR_WITHIN])
        if error:
            return error[0]
    return _TYPES[type(value)]


def _of_texts(old: str, new: str) -> str:
    if "".join(old.split()) == "".join(new.split()):
        return "only white space differs"
    if old.casefold() == new.casefold():
        return "only letter case differs"
    if sorted(old.split()) == sorted(new.split()):
        return "words are reordered"
    if len(old) == len(new):
        return "text is replaced"
    return "text grows" if len(new) > len(old) else "text shrinks"


def _of_keys(old: set[str], new: set[str]) -> str:
    if old < new:
        return "keys are added"
    return "keys are lost" if new < old else "keys are replaced"
