"""What a session's requests cost, in a unit that does not depend on the model's rates."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

# Each kind of token against one of plain input. New input is written to the cache, and repeated input is read from it.
_WEIGHTS = {
    "input_tokens": 1.25,
    "cache_creation_input_tokens": 1.25,
    "cache_read_input_tokens": 0.1,
    "output_tokens": 5.0,
}


def of_transcripts(transcripts: Iterable[Path]) -> float | None:
    """Returns the price of every request in the transcripts, or None if they record none."""
    prices: dict[str, float] = {}
    for transcript in transcripts:
        for message in _replies(transcript):
            # A reply is written as several rows, of which the last has all its output.
            prices[message["id"]] = _weighed(message["usage"])
    return round(sum(prices.values()), 1) if prices else None


def _replies(transcript: Path) -> Iterator[Mapping[str, Any]]:
    for row in transcript.read_bytes().splitlines(keepends=True):
        was_cut_off = not row.endswith(b"\n")
        if was_cut_off or b'"usage"' not in row:
            continue
        message = json.loads(row).get("message") or {}
        if "usage" in message:
            yield message


def _weighed(usage: Mapping[str, int | None]) -> float:
    return sum(weight * (usage.get(kind) or 0) for kind, weight in _WEIGHTS.items())
