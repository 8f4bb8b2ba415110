"""The process that the client starts in its sandbox. It carries out one order, and leaves the result beside it."""

from __future__ import annotations

import os
import pickle
import shutil
import threading
from pathlib import Path

from beeteam.proof import orders
from beeteam.store import files

ORDER = "order"
RESULT = "result"


def main(slip: str) -> None:
    """Carries out the order. `slip` is the order's folder, which the caller keeps locked for as long as it waits."""
    order = pickle.loads(Path(slip, ORDER).read_bytes())
    threading.Thread(target=_leave_with_caller, args=(slip,), daemon=True).start()
    files.write_json(Path(slip, RESULT), orders.carry_out(order).dump())


def _leave_with_caller(slip: str) -> None:
    """The command's watchdog ends it once this process is gone."""
    try:
        with files.Lock(slip):
            shutil.rmtree(slip)
    finally:
        os._exit(1)
