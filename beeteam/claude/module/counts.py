"""Meters workers by the client's own count of each response, which comes before a transcript shows it."""

from __future__ import annotations

from collections.abc import Mapping

from beeteam.engine.transaction import LiveRun
from beeteam.guard.tokens import Meter
from beeteam.run.worker import Worker

_PAID_FOR = ("input_tokens", "cache_creation_input_tokens", "output_tokens")


def begin(live: LiveRun, worker: Worker) -> None:
    """Starts the worker's count at zero."""
    with Meter(str(live.folder.path)) as meter:
        meter.count(worker.transcripts[0], 0, 0)


def add(live: LiveRun, worker: Worker, usage: Mapping[str, int]) -> None:
    """Adds one response's tokens to the worker's count."""
    first_transcript = worker.transcripts[:1]
    with Meter(str(live.folder.path)) as meter:
        tokens = meter.total(first_transcript) + sum(usage.get(kind, 0) for kind in _PAID_FOR)
        cached = meter.total(first_transcript, "cached") + usage.get("cache_read_input_tokens", 0)
        meter.count(first_transcript[0], tokens, cached)
