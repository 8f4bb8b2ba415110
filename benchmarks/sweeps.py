"""Whether comparing a sweep's lines takes linear time, and how much memory it needs."""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from beeteam.proof.sweep import comparing, lines
from benchmarks.timing import Row

_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def _printed(number: int, *, patched: bool) -> list[bytes]:
    """With the patch, two lines in three change: one is fixed, and one is unexplained."""
    rows = []
    for index in range(number):
        differs = patched and index % 3
        output = {"cells": [index, index % 7 + bool(differs)], "text": f"row {index} " * 4}
        ok = {"fits its width": index % 3 != 1 or patched, "keeps every cell": True}
        rows.append(json.dumps({"input": f"table {index}, width {index % 80}", "output": output, "ok": ok}).encode())
    return rows


def measure(number: int) -> None:
    """Prints the seconds and the peak of memory of this process, which holds all three outputs."""
    first, second, patched = (_printed(number, patched=state) for state in (False, False, True))
    times = []
    for _ in range(max(3, 100_000 // number)):
        started = time.process_time()
        comparing.compare(comparing.baseline_of(lines.read(first), lines.read(second)), lines.read(patched))
        times.append(time.process_time() - started)
    print(statistics.median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT / 1e6)


def _measured(number: int) -> list[float]:
    code = f"from benchmarks.sweeps import measure; measure({number})"
    return list(map(float, subprocess.check_output([sys.executable, "-c", code], text=True).split()))


def sweeps() -> Iterator[Row]:
    seconds, megabytes = _measured(100_000)
    yield "Comparing 100,000 lines of a sweep (seconds)", seconds, None
    yield "  against 10,000 lines (times that)", seconds / _measured(10_000)[0], 12
    yield "  peak of memory (MB)", megabytes, 200
