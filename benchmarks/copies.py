"""How long a copy of a large project takes, as a ratio to `git worktree add`, measured in turn with it."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from beeteam.copies import pool as copies
from beeteam.repo.snapshots import Snapshots
from benchmarks.trees import FILES, large_repository

ROUNDS = 3


def _cost(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the processors, child processes included."""
    before = os.times()
    action()
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def _round(root: Path, run: str) -> dict[str, tuple[float, float]]:
    snapshots, taken = Snapshots(root, root / ".bee/runs" / run), []
    add = ["git", "-C", str(root), "worktree", "add", "-q", "--detach", f"../{run}"]
    place = copies.worker_place(root, run, "solve")
    return {
        "git": _cost(lambda: subprocess.run(add, check=True)),
        "snapshot": _cost(lambda: taken.append(snapshots.take())),
        "copy": _cost(lambda: copies.make(snapshots, taken[0], place)),
    }


def rows() -> Iterator[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        large_repository(root)
        rounds = [_round(root, f"run{number}") for number in range(ROUNDS)]
    for column, (kind, goal) in enumerate((("time", 1.5), ("processor time", None))):
        git, snapshot, copy = (statistics.median(costs[part][column] for costs in rounds) for part in rounds[0])
        yield f"git worktree add, {FILES:,} files: {kind} (ms)", git * 1000, None
        yield f"A copy: {kind}, as a ratio to that", copy / git, goal
        yield f"A run's first copy, with its snapshot: {kind}", (snapshot + copy) / git, goal
