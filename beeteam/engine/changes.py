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
    """Returns those of the paths that the step may write."""
    areas = [ownership.compiled(patterns) for patterns in run.owns(step)]
    return [path for path in paths if not areas or any(owns(area, path) for area in areas)]


def since_start(live: LiveRun) -> list[str]:
    """Returns the paths that have changed in the working tree since the run began."""
    return tree.changed(side_files.START_STAMPS.require(live.folder), tree.stamps(live.base))


def by_step(live: LiveRun, step: str) -> list[str]:
    """Returns the changed paths that the step may write."""
    return within(live.run, step, since_start(live))


def note_changes(live: LiveRun, accepting: str = "") -> None:
    """Records the changed files that no writer accounts for. They may be the user's, so they are never reverted.

    `accepting` is the step whose handoff is being accepted, if there is one.
    """
    run = live.run
    now = tree.stamps(live.base)
    # What finished writers left is the new starting point, so a later change to their files shows as well.
    left = side_files.WRITERS_STAMPS.read(live.folder) or {}
    before = {**side_files.START_STAMPS.require(live.folder), **left}
    changed = tree.changed(before, {**dict.fromkeys(left, ""), **now})
    writers = [step for step in run.steps if _may_have_written(run, step, accepting)]
    accounted = {path for step in writers for path in within(run, step, changed)}
    if accepting in writers:
        stamps = {path: now.get(path, "") for path in within(run, accepting, changed)}
        side_files.WRITERS_STAMPS.write(live.folder, {**left, **stamps})
    unexplained = [path for path in changed if path not in accounted and path not in run.changes]
    if unexplained:
        running = [name for name, progress in run.steps.items() if progress.state == "running"]
        live.record(TreeChanged(unexplained[:_MAX_PATHS], running))


def _may_have_written(run: Run, step: str, accepting: str) -> bool:
    if step != accepting and schedule.step_state(run, step) not in ("ready", "running", "failed"):
        return False
    if not run.writes(step) or run.needs_plan(step):
        return False
    is_by_hand = not run.session.id  # Then a worker starts unseen.
    return is_by_hand or bool(run.steps[step].started)


def snapshots_of(folder: RunFolder, base: Path) -> Snapshots:
    """Returns the run's store of snapshots."""
    return Snapshots(base, folder.path / "snapshots")


def save_start(folder: RunFolder, base: Path) -> None:
    """Records the project as a run that writes finds it. Without git, such a run has no diff."""
    if shutil.which("git"):
        side_files.START_SNAPSHOT.write(folder, snapshots_of(folder, base).take())


def save_diff(live: LiveRun) -> None:
    """Saves for the reviewers what has changed since the run began, without the user's earlier work."""
    start = start_of(live)
    if start is None:
        return
    snapshots = snapshots_of(live.folder, live.base)
    diff = snapshots.readable_diff(start, _now_without_litter(snapshots, start))
    files.replace(live.folder.diff, diff.decode("utf-8", "replace").encode())


def written(live: LiveRun) -> list[tuple[str, int, int]] | None:
    """Returns the path, lines added and lines removed of each file changed in the run, or None if that is unknown."""
    start = start_of(live)
    if start is None:
        return None
    snapshots = snapshots_of(live.folder, live.base)
    return snapshots.line_counts(start, _now_without_litter(snapshots, start))


def _now_without_litter(snapshots: Snapshots, start: str) -> str:
    """Returns a snapshot of the working tree, with the folders of caches and tools as they were at the start."""
    now = snapshots.take()
    littered = [path for path in snapshots.changed(start, now) if not SKIPPED_FOLDERS.isdisjoint(path.split("/"))]
    return snapshots.overlay(now, start, littered)


def start_of(live: LiveRun) -> str | None:
    """Returns the snapshot of the project as the run found it, if there is one."""
    start = side_files.START_SNAPSHOT.read(live.folder)
    if start:
        return start
    old_tree = upgrade.starting_tree(live.folder)
    if old_tree and git(live.base, "cat-file", "-e", old_tree) is not None:
        return snapshots_of(live.folder, live.base).of_tree(old_tree)
    return None
