"""How long a copy of a large project takes, as a ratio to `git worktree add`, measured in turn with it."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from beeteam.repo import copies
from beeteam.repo.snapshots import Snapshots
from benchmarks.trees import FILES, large_repository

ROUNDS = 3


def _cost(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the processors, child processes included."""
    before = os.times()
    action()
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def _copy(root: Path, run: str) -> None:
    """All that a run's first copy needs: a new store, a snapshot and the copy itself."""
    snapshots = Snapshots(root, root / ".bee/runs" / run)
    copies.make(snapshots, snapshots.take(), copies.worker_place(root, run, "solve"))


def rows() -> Iterator[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        large_repository(root)
        ours, gits = [], []
        for number in range(ROUNDS):
            add = ["git", "-C", str(root), "worktree", "add", "-q", "--detach", f"../worktree{number}"]
            gits.append(_cost(partial(subprocess.run, add, check=True)))
            ours.append(_cost(partial(_copy, root, f"run{number}")))
        for kind, mine, theirs in zip(("time", "processor time"), zip(*ours), zip(*gits)):
            median = statistics.median(theirs)
            yield f"git worktree add, {FILES:,} files: {kind} (ms)", median * 1000, None
            yield (
                f"A snapshot and a copy: {kind}, as a ratio to that",
                statistics.median(mine) / median,
                1.5 if kind == "time" else None,
            )
