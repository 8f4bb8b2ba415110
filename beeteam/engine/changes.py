"""Notices files that changed during a run. A worker with Bash can write where no guard sees it."""

from __future__ import annotations

from beeteam.engine.live import LiveRun
from beeteam.store import tree

_MAX_PATHS = 200


def note_changes(live: LiveRun) -> None:
    changed = tree.changed(live.folder.load("tree"), tree.snapshot(live.base))
    fresh = [path for path in changed[:_MAX_PATHS] if path not in live.run.changes]
    if fresh:
        running = [name for name, progress in live.run.steps.items() if progress.state == "running"]
        live.record("tree_changed", paths=fresh, steps=running)
