"""Keeps a copy of each test that was seen to fail, and tells who has changed one since."""

from __future__ import annotations

from pathlib import Path

from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.transaction import LiveRun
from beeteam.guard.commands import shell_writes
from beeteam.store import files, upgrade


def save(live: LiveRun, paths: list[str]) -> None:
    """Keeps a copy of each of these files as it is now."""
    for path in paths:
        content = _read(live.base / path)
        if content is None:
            live.folder.frozen(path).unlink(missing_ok=True)
        else:
            files.replace(live.folder.frozen(path), content)


def changed(live: LiveRun) -> list[str]:
    """Returns the frozen tests that differ from their copies."""
    upgrade.hide_frozen_tests(live.root)
    return [path for path in live.run.frozen if _read(live.base / path) != _read(live.folder.frozen(path))]


def reject_tampering(live: LiveRun) -> None:
    """Raises WorkRejected if a change to a frozen test is traced to a worker. Any other is the user's."""
    traces = (str(live.folder.shell(worker)) for worker in live.run.workers)
    traced = {path for trace in traces for path in shell_writes.outstanding(trace, str(live.base))}
    for path in changed(live):
        if path in traced:
            raise WorkRejected(
                f"A worker changed or removed the test {path} after it was seen to fail, so it proves nothing. "
                f"Put it back from {live.folder.frozen(path)}. If the test is wrong, say why in `dispute`."
            )


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
