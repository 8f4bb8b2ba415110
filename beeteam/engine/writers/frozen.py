"""Keeps a copy of each test that was seen to fail, and tells who has changed one since."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path

from beeteam.engine.transaction import LiveRun
from beeteam.guard import shell_writes
from beeteam.store import files, runs


def save(live: LiveRun, paths: list[str]) -> None:
    for path in paths:
        content = _read(live.base / path)
        if content is None:
            _copy(live.folder.path, path).unlink(missing_ok=True)
        else:
            files.replace(_copy(live.folder.path, path), content)


def changed(live: LiveRun) -> list[str]:
    hide_old_copies(live.root)
    return [path for path in live.run.frozen if _read(live.base / path) != _read(_copy(live.folder.path, path))]


def tampering(live: LiveRun) -> str:
    """What to tell a worker, if a change to a frozen test is traced to a worker. Any other change is the user's."""
    traces = (str(live.folder.shell(worker)) for worker in live.run.workers)
    traced = {path for trace in traces for path in shell_writes.outstanding(trace, str(live.base))}
    for path in changed(live):
        if path in traced:
            return (
                f"A worker changed or removed the test {path} after it was seen to fail, so it proves nothing. "
                f"Put it back from {_copy(live.folder.path, path)}. If the test is wrong, say why in `dispute`."
            )
    return ""


def hide_old_copies(root: Path) -> None:
    """0.1.0 kept the copies in red/ under their own names, where jest, vitest and Node ran them as tests."""
    for old in runs.runs_folder(root).glob("*/red"):
        if old.is_symlink() or old.parent.is_symlink():
            continue
        for file in old.rglob("*"):
            if file.is_file() and not file.is_symlink():
                files.replace(_copy(old.parent, file.relative_to(old).as_posix()), file.read_bytes())
        shutil.rmtree(old, ignore_errors=True)


def _copy(run_folder: Path, path: str) -> Path:
    """A name in which no runner, compiler or linter sees a file of its own."""
    return run_folder / "frozen" / f"{hashlib.sha256(path.encode('utf-8', 'surrogateescape')).hexdigest()[:16]}.saved"


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
