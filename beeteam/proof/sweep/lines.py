"""Reads the lines that a sweep prints."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

MAX_LINES = 200_000
MAX_BYTES = 32_000_000
MAX_SECONDS = 120
_COPY = b"<copy>"
_BYTE_ORDER_MARK = "\ufeff"
_canonical = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode

Key = str  # an input as JSON. One that is repeated has its number on a second line.
Properties = tuple[tuple[str, bool], ...]


class Line(NamedTuple):
    """What the code did on one input. Equal values are equal here, however they were printed."""

    output: str  # as JSON
    ok: Properties = ()


class Unusable(Exception):
    """Says why a sweep counts for nothing, in a clause about "it"."""


def without_copy(printed: bytes, folders: Iterable[str]) -> bytes:
    """Returns the output with one name for all copies, since a copy's path is no part of what the code does."""
    if len(printed) > MAX_BYTES:  # It was cut off, and must not slip under the limit by getting shorter.
        return printed
    spellings: set[bytes] = set()
    for folder in folders:
        escaped = json.dumps(folder)[1:-1]
        spellings.update(map(os.fsencode, (folder, escaped, escaped.replace("/", "\\/"))))
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.sub(b"|".join(map(re.escape, longest_first)), _COPY, printed)


def read(printed: Iterable[bytes]) -> Iterator[tuple[Key, Line]]:
    """Yields each line that is a JSON object with an `input`, and ignores the others. Raises Unusable."""
    seen: dict[str, int] = {}
    shared: dict[Properties, Properties] = {}  # Most lines have the same properties, which are then held once.
    size = number = 0
    for row in printed:
        size += len(row)
        if size > MAX_BYTES:
            raise Unusable(f"it printed more than {MAX_BYTES // 1_000_000} MB")
        parsed = _parse(row)
        if parsed is None:
            continue
        number += 1
        if number > MAX_LINES:
            raise Unusable(f"it printed more than {MAX_LINES:,} lines")
        name, output, ok = parsed
        repeats = seen.get(name, 0)
        seen[name] = repeats + 1
        key = f"{name}\n{repeats}" if repeats else name
        yield key, Line(output, shared.setdefault(ok, ok))


def input_of(key: Key) -> str:
    """Returns the line's input, as JSON."""
    return key.partition("\n")[0]


def _parse(row: bytes) -> tuple[str, str, Properties] | None:
    text = row.decode("utf-8", "surrogateescape").lstrip(_BYTE_ORDER_MARK).lstrip()
    if not text.startswith("{"):
        return None
    try:
        fields = json.loads(text)
        return _canonical(fields["input"]), _canonical(fields.get("output")), _properties(fields.get("ok"))
    except (ValueError, KeyError, RecursionError):
        return None


def _properties(ok: Any) -> Properties:
    """A bare true or false is one property. A property that is null does not apply to the input."""
    if isinstance(ok, bool):
        return (("ok", ok),)
    if not isinstance(ok, dict):
        return ()
    return tuple(sorted((name, bool(holds)) for name, holds in ok.items() if holds is not None))
