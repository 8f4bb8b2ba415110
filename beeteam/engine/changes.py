"""Compares the tree, since a worker with Bash can write where no guard sees it."""

from __future__ import annotations

from beeteam.engine.live import LiveRun
from beeteam.run import ownership
from beeteam.run.owned import owns
from beeteam.run.state import Run
from beeteam.store import checkpoints, files, tree
from beeteam.store.project import git

_MAX_PATHS = 200


def within(run: Run, step: str, paths: list[str]) -> list[str]:
    """Those of the paths that the step may write."""
    areas = [ownership.compiled(patterns) for patterns in run.owns(step)]
    return [path for path in paths if not areas or any(owns(area, path) for area in areas)]


def _changed(live: LiveRun) -> list[str]:
    return tree.changed(live.folder.load("tree"), tree.snapshot(live.base))


def by_step(live: LiveRun, step: str) -> list[str]:
    return within(live.run, step, _changed(live))


def note_changes(live: LiveRun, accepting: str = "") -> None:
    """A change that no writer accounts for may be the user's. It is reported, and never reverted."""
    run, changed = live.run, _changed(live)
    begun = [step for step, progress in run.steps.items() if progress.started or progress.ended or step == accepting]
    writers = [step for step in begun if run.writes(step) and run.steps[step].state != "skipped"]
    accounted = {path for step in writers if not run.needs_plan(step) for path in within(run, step, changed)}
    fresh = [path for path in changed if path not in accounted and path not in run.changes][:_MAX_PATHS]
    if fresh:
        running = [name for name, progress in run.steps.items() if progress.state == "running"]
        live.record("tree_changed", paths=fresh, steps=running)


def save_diff(live: LiveRun) -> None:
    """For the reviewers: what has changed since the run began, without the user's earlier work."""
    if before := live.folder.load("checkpoint"):
        options = ("--no-color", "--no-ext-diff", "--no-textconv", "--relative")
        diff = git(live.base, "diff", *options, before, checkpoints.take(live.base)) or ""
        files.replace(live.folder.diff, diff.encode("utf-8", "replace"))
