"""Frees the disk that closed runs and idle copies take."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from beeteam.copies import disk, places, upgrade
from beeteam.engine import work_copies
from beeteam.errors import Refusal
from beeteam.repo.objects import Objects
from beeteam.run.state import Run
from beeteam.store import files, runs
from beeteam.store.runs import RunFolder


def before_run(root: Path) -> None:
    """Frees the copies that runs which ended with a crash have left."""
    _end_leases(places.home_of(root), root)
    upgrade.remove_old_homes(root, [folder.name for folder, _ in runs.open_runs(root)])


def after_run(folder: RunFolder, run: Run) -> None:
    """Leaves of a closed run only what is needed to report, apply and redo it, and keeps copies within their limit."""
    with suppress(OSError, Refusal):  # A run must close even so, and `clean` tries again.
        _slim(folder)
        for home in work_copies.homes(folder, run):
            places.trim(home.parent)


def clean(root: Path, *, all_projects: bool) -> int:
    """Deletes the idle copies, and what closed runs no longer need. Returns the bytes freed."""
    size_before = disk.size(root / ".bee")
    homes = {places.home_of(root)}
    for folder, run in runs.readable(runs.all_runs(root)):
        homes |= work_copies.homes(folder, run)
    no_run_starts = files.Lock(runs.prepare(root)) if runs.all_runs(root) else nullcontext()
    with no_run_starts:
        before_run(root)
        for home in homes:
            _end_leases(home, root)
    for folder in _closed_runs(root):
        _slim(folder)
    freed = max(0, size_before - disk.size(root / ".bee"))
    for home in homes:
        freed += places.trim(home.parent, 0, None if all_projects else home)
    return freed


def delete_closed_runs(root: Path) -> tuple[list[str], int]:
    """Deletes the closed runs with their reports and patches. Returns their names, and the bytes freed."""
    names = []
    freed = 0
    for folder in _closed_runs(root):
        names.append(folder.name)
        freed += disk.size(folder.path)
        disk.remove(folder.path)
    return names, freed


def _closed_runs(root: Path) -> Iterator[RunFolder]:
    """Yields each closed run while holding its lock, so that `redo` does not open it meanwhile."""
    for folder in runs.all_runs(root):
        with files.Lock(folder.path):
            if any(run.closed for _, run in runs.readable([folder])):
                yield folder


def _slim(folder: RunFolder) -> None:
    """Deletes the workers' scratch files, and the user's large files that no patch or check has changed."""
    disk.remove(folder.path / "scratch")
    store = folder.path / "snapshots"
    if (store / "info/attributes").exists() and shutil.which("git"):
        Objects(store, object_format="").drop_large()


def _end_leases(home: Path, root: Path) -> None:
    """Gives back the copies of the project's runs that are not open."""
    still_open = {folder.path.resolve() for folder, _ in runs.open_runs(root)}
    for slot, lease in places.leases(home).items():
        if Path(lease.project).resolve() == root.resolve() and Path(lease.run) not in still_open:
            places.give_back(slot)
