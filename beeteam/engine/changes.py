"""Compares the tree, since a worker with Bash can write where no guard sees it."""

from __future__ import annotations

import shutil
from pathlib import Path

from beeteam.engine.transaction import LiveRun
from beeteam.guard.owned import owns
from beeteam.names import SKIPPED_FOLDERS
from beeteam.repo import tree
from beeteam.repo.git import git
from beeteam.repo.snapshots import Snapshots
from beeteam.run import ownership, schedule
from beeteam.run.events.steps import TreeChanged
from beeteam.run.state import Run
from beeteam.store import files, side_files, upgrade
from beeteam.store.runs import RunFolder

_MAX_PATHS = 200


def within(run: Run, step: str, paths: list[str]) -> list[str]:
    """Those of the paths that the step may write."""
    areas = [ownership.compiled(patterns) for patterns in run.owns(step)]
    return [path for path in paths if not areas or any(owns(area, path) for area in areas)]


def since_start(live: LiveRun) -> list[str]:
    return tree.changed(side_files.START_STAMPS.require(live.folder), tree.stamps(live.base))


def by_step(live: LiveRun, step: str) -> list[str]:
    return within(live.run, step, since_start(live))


def note_changes(live: LiveRun, accepting: str = "") -> None:
    """A change that no writer accounts for may be the user's. It is reported, and never reverted."""
    run, now = live.run, tree.stamps(live.base)
    # What finished writers left is the new starting point, so a later change to their files shows as well.
    left = side_files.WRITERS_STAMPS.read(live.folder) or {}
    changed = tree.changed({**side_files.START_STAMPS.require(live.folder), **left}, {**dict.fromkeys(left, ""), **now})
    at_work = (s for s in run.steps if s == accepting or schedule.step_state(run, s) in ("ready", "running", "failed"))
    by_hand = not run.session.id
    writers = [s for s in at_work if run.writes(s) and not run.needs_plan(s) and (by_hand or run.steps[s].started)]
    accounted = {path for step in writers for path in within(run, step, changed)}
    if accepting in writers:
        side_files.WRITERS_STAMPS.write(
            live.folder, {**left, **{p: now.get(p, "") for p in within(run, accepting, changed)}}
        )
    fresh = [path for path in changed if path not in accounted and path not in run.changes][:_MAX_PATHS]
    if fresh:
        running = [name for name, progress in run.steps.items() if progress.state == "running"]
        live.record(TreeChanged(fresh, running))


def snapshots_of(folder: RunFolder, base: Path) -> Snapshots:
    """The one store of snapshots that a run has."""
    return Snapshots(base, folder.path / "snapshots")


def save_start(folder: RunFolder, base: Path) -> None:
    """Records the project as a run that writes finds it. Without git, such a run has no diff."""
    if shutil.which("git"):
        side_files.START_SNAPSHOT.write(folder, snapshots_of(folder, base).take())


def save_diff(live: LiveRun) -> None:
    """For the reviewers: what has changed since the run began, without the user's earlier work."""
    if found := _start_and_now(live):
        snapshots, before, now = found
        files.replace(live.folder.diff, snapshots.readable_diff(before, now).decode("utf-8", "replace").encode())


def written(live: LiveRun) -> list[tuple[str, int, int]] | None:
    """Path, lines added and lines removed, for each file changed since the run began; None if that is unknown."""
    if found := _start_and_now(live):
        snapshots, before, now = found
        return snapshots.line_counts(before, now)
    return None


def start_of(live: LiveRun) -> str | None:
    """Returns the snapshot of the project as the run found it, if there is one."""
    start = side_files.START_SNAPSHOT.read(live.folder)
    if start:
        return start
    tree = upgrade.starting_tree(live.folder)
    if tree and git(live.base, "cat-file", "-e", tree) is not None:
        return snapshots_of(live.folder, live.base).of_tree(tree)
    return None


def _start_and_now(live: LiveRun) -> tuple[Snapshots, str, str] | None:
    before = start_of(live)
    if before is None:
        return None
    snapshots = snapshots_of(live.folder, live.base)
    now = snapshots.take()
    littered = [path for path in snapshots.changed(before, now) if not SKIPPED_FOLDERS.isdisjoint(path.split("/"))]
    return snapshots, before, snapshots.overlay(now, before, littered)
