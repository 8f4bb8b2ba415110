"""Measures tokens from transcripts, reading each byte once."""

from __future__ import annotations

import json
import os

from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# The most that one hook reads of one transcript. Later hooks catch up, and status and report read it all.
HOOK_BYTES = 1 << 20
_RECENT = 16  # A message is written as several rows, close together, each with the message's usage.
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "output_tokens")
_NUMBERS = ("offset", "tokens", "cached")
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class Meter:
    """Holds the run's readings under their own lock, so a guard never waits for a handoff's check."""

    def __init__(self, run_folder: str) -> None:
        self._folder = os.path.join(run_folder, "usage")
        self._path = os.path.join(self._folder, "meter.json")
        self._starts = os.path.join(self._folder, "starts.json")
        self._lock = files.Lock(self._folder)

    def __enter__(self) -> Meter:
        os.makedirs(self._folder, exist_ok=True)
        self._lock.__enter__()
        self._before = _stored(self._path)
        self._state = _parsed(self._before)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            now = json.dumps(self._state).encode()
            if now != self._before:
                files.replace(self._path, now, durable=False)
        finally:
            self._lock.__exit__()

    def _reading(self, transcript: str) -> dict[str, Any]:
        readings: dict[str, dict[str, Any]] = self._state["transcripts"]
        if transcript not in readings:
            offset = self._start_offsets().get(transcript, 0)
            readings[transcript] = {"offset": offset, "tokens": 0, "cached": 0, "recent": {}}
        return readings[transcript]

    def skip_to_end(self, transcript: str) -> None:
        """Leaves out what the transcript holds so far: the lead's work before the run, or while it was paused."""
        if os.path.isfile(transcript):
            size = os.path.getsize(transcript)
            self._reading(transcript)["offset"] = size
            files.write_json(self._starts, {**self._start_offsets(), transcript: size})

    def _start_offsets(self) -> dict[str, int]:
        try:
            return {path: int(offset) for path, offset in json.loads(_stored(self._starts)).items()}
        except _DAMAGED:
            return {}

    def forget_warnings(self) -> None:
        """Forgets which workers were warned or denied, so that a new budget warns them again."""
        self._state.update(warned=[], denied=[])

    def count(self, transcript: str, tokens: int, cached: int) -> None:
        """Sets a transcript's totals to the client's own figures. From then on, the file is not read."""
        self._reading(transcript).update(tokens=tokens, cached=cached, exact=True)

    def advance(self, transcripts: Iterable[str], limit: int | None = HOOK_BYTES) -> None:
        """Counts what was added to each transcript since the last reading, up to `limit` bytes of each."""
        for transcript in transcripts:
            if os.path.isfile(transcript) and not self._reading(transcript).get("exact"):
                _read_on(transcript, self._reading(transcript), limit)

    def total(self, transcripts: Iterable[str] | None = None, kind: str = "tokens") -> int:
        """Returns the tokens of these transcripts, or of all. Cache reads are the kind "cached", outside any budget."""
        readings = self._state["transcripts"]
        if transcripts is None:
            transcripts = list(readings)
        return sum(readings[path][kind] for path in transcripts if path in readings)

    def first_time(self, what: str, worker: str) -> bool:
        """Notes that this has happened to the worker, and returns whether it had not before."""
        first = worker not in self._state.setdefault(what, [])
        if first:
            self._state[what].append(worker)
        return first


def was_cut_short(run_folder: str, worker: str) -> bool:
    """Returns whether one of the worker's calls was denied because the budget was spent."""
    return worker in _parsed(_stored(os.path.join(run_folder, "usage", "meter.json")))["denied"]


def _stored(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _parsed(stored: bytes) -> dict[str, Any]:
    """Returns the meter's state, or an empty one if the file is damaged, so that all is measured again."""
    try:
        state = json.loads(stored)
        readings = {
            path: {**reading, "recent": dict(reading["recent"]), **{key: int(reading[key]) for key in _NUMBERS}}
            for path, reading in state["transcripts"].items()
        }
        return {**state, "transcripts": readings, "warned": list(state["warned"]), "denied": list(state["denied"])}
    except _DAMAGED:
        return {"format": 1, "transcripts": {}, "warned": [], "denied": []}


def _read_on(transcript: str, reading: dict[str, Any], limit: int | None) -> None:
    stop = None if limit is None else reading["offset"] + limit
    with open(transcript, "rb") as file:
        file.seek(reading["offset"])
        for line in file:
            if not line.endswith(b"\n"):  # still being written
                break
            reading["offset"] += len(line)
            if b'"usage"' in line:
                _count(line, reading)
            if stop is not None and reading["offset"] >= stop:
                break


def _count(line: bytes, reading: dict[str, Any]) -> None:
    try:
        row = json.loads(line)
        message = str(row["message"]["id"])
        usage = row["message"]["usage"]
        now = [sum(int(usage.get(key) or 0) for key in _COUNTED), int(usage.get("cache_read_input_tokens") or 0)]
    except _DAMAGED:
        return
    recent = reading["recent"]
    before = recent.pop(message, [0, 0])
    recent[message] = [max(pair) for pair in zip(before, now)]
    reading["tokens"] += recent[message][0] - before[0]
    reading["cached"] += recent[message][1] - before[1]
    if len(recent) > _RECENT:
        del recent[next(iter(recent))]
