"""Test runs in one project take turns, since they may all need its one port or database.

The engine holds a lock for its turn, which the system takes back if its process dies. No process of ours lasts as long
as a worker's command, so a worker holds a lease: a note that counts until it is given back, its worker is gone or its
time is up. Whoever holds the lock waits for the lease to end.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import time

from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_POLL_SECONDS = 0.05


class NoTurn(Exception):
    """Other test runs took all the time that the caller could wait."""


@contextlib.contextmanager
def taken(root: files.AnyPath, patience: float = float("inf")) -> Iterator[None]:
    """Waits until no other test run of the project is under way, and keeps others waiting. It cannot be nested."""
    deadline = time.monotonic() + patience
    os.makedirs(_folder(root), exist_ok=True)
    with open(os.path.join(_folder(root), "lock"), "a") as lock:
        while not _try_to_lock(lock.fileno()):
            _pause(deadline)
        while _is_leased(root):
            _pause(deadline)
        yield


def lease(root: str, run: str, worker: str, call: str, *, pid: int, seconds: float, patience: float) -> None:
    """Waits for a turn, and leaves it with a worker's call for at most `seconds`. `pid` is its client's, or 0."""
    with taken(root, patience):
        _write(root, {"run": run, "worker": worker, "call": call, "pid": pid, "until": time.time() + seconds})


def leased_call(root: str, run: str, worker: str) -> str | None:
    """Returns the id of the call for which this worker has a lease, if it has one."""
    note = _read(root)
    if note is None or (note["run"], note["worker"]) != (run, worker):
        return None
    return str(note["call"])


def cut_short(root: str, run: str, worker: str, seconds: float = 0) -> None:
    """Makes the worker's lease end in that time at the latest. Another's lease is left alone."""
    with files.Lock(_folder(root)):
        note = _read(root)
        if note is None or (note["run"], note["worker"]) != (run, worker):
            return
        if seconds:
            files.write_json(_lease_file(root), {**note, "until": min(note["until"], time.time() + seconds)})
        else:
            os.unlink(_lease_file(root))


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _pause(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise NoTurn
    time.sleep(_POLL_SECONDS)


def _is_leased(root: files.AnyPath) -> bool:
    note = _read(root)
    if note is None:
        return False
    try:
        if note["pid"]:
            os.kill(note["pid"], 0)
        rules = files.read_json(os.path.join(root, ".bee", "runs", ".open", f"{note['run']}.json"))
        return time.time() < note["until"] and not rules["workers"][note["worker"]]["finished"]
    except (OSError, ValueError, LookupError, TypeError):  # Its client has died, or its run has closed.
        return False


def _read(root: files.AnyPath) -> dict[str, Any] | None:
    """Returns the note of the lease, or None if there is none. A damaged one holds no one up."""
    try:
        note = files.read_json(_lease_file(root))
        return {key: note[key] for key in ("run", "worker", "call", "pid", "until")}
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _write(root: str, note: dict[str, Any]) -> None:
    with files.Lock(_folder(root)):
        files.write_json(_lease_file(root), note)


def _folder(root: files.AnyPath) -> str:
    return os.path.join(root, ".bee", "runs", ".turn")


def _lease_file(root: files.AnyPath) -> str:
    return os.path.join(_folder(root), "lease")
