"""The process in which a session's engine step runs. It ends with its step, and with the session."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from pathlib import Path

from beeteam.engine import jobs
from beeteam.engine.transaction import changing
from beeteam.store.runs import RunFolder

_WATCH_SECONDS = 0.5


def main(root: str, name: str, step: str) -> None:
    """Does the step of the named run, and records its result."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinding ends its commands and removes its copies.
    folder = RunFolder(Path(root), name)
    with changing(folder) as live:  # This waits until the start is stored.
        run = live.run
    if step not in run.steps or (run.steps[step].state, run.steps[step].pid) != ("running", os.getpid()):
        return
    threading.Thread(target=_watch, args=(folder, run.session.pid), daemon=True).start()
    result = jobs.perform(folder, run, step)
    with changing(folder) as live:
        jobs.conclude(live, step, result)


def _watch(folder: RunFolder, client: int) -> None:
    while folder.marker.exists() and (not client or _exists(client)):
        time.sleep(_WATCH_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
