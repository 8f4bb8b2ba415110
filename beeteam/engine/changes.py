"""Compares the tree, since a worker with Bash can write where no guard sees it."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.guard.owned import owns
from beeteam.repo import checkpoints, tree
from beeteam.repo.git import git
from beeteam.run import ownership, schedule
from beeteam.run.state import Run
from beeteam.store import files

_MAX_PATHS = 200


def within(run: Run, step: str, paths: list[str]) -> list[str]:
    """Those of the paths that the step may write."""
    areas = [ownership.compiled(patterns) for patterns in run.owns(step)]
    return [path for path in paths if not areas or any(owns(area, path) for area in areas)]


def since_start(live: LiveRun) -> list[str]:
    return tree.changed(live.folder.load("tree"), tree.snapshot(live.base))


def by_step(live: LiveRun, step: str) -> list[str]:
    return within(live.run, step, since_start(live))


def note_changes(live: LiveRun, accepting: str = "") -> None:
    """A change that no writer accounts for may be the user's. It is reported, and never reverted."""
    run, now = live.run, tree.snapshot(live.base)
    # What finished writers left is the new starting point, so a later change to their files shows as well.
    left = live.folder.load("left-by-writers") or {}
    changed = tree.changed({**live.folder.load("tree"), **left}, {**dict.fromkeys(left, ""), **now})
    at_work = (s for s in run.steps if s == accepting or schedule.step_state(run, s) in ("ready", "running", "failed"))
    by_hand = not run.session.id
    writers = [s for s in at_work if run.writes(s) and not run.needs_plan(s) and (by_hand or run.steps[s].started)]
    accounted = {path for step in writers for path in within(run, step, changed)}
    if accepting in writers:
        live.folder.save("left-by-writers", {**left, **{p: now.get(p, "") for p in within(run, accepting, changed)}})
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
