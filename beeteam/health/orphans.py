"""Team folders and open runs that a dead session left behind."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from beeteam.claude import team_folders
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing
from beeteam.names import PREFIX
from beeteam.run.state import Run
from beeteam.store import runs

QUIET_SECONDS = 3600


@dataclass(frozen=True)
class Orphan:
    kind: Literal["run", "team"]
    path: Path


def find(root: Path, session: str) -> list[Orphan]:
    """Returns the open runs and the team folders that nothing has touched for an hour."""
    orphans = []
    live = set()
    for folder, run in runs.open_runs(root):
        if _abandoned(folder, run, session):
            orphans.append(Orphan("run", folder.path))
        else:
            live.add(run.name)
    for path in sorted((team_folders.client_home() / "teams").glob(f"{PREFIX}*")):
        if path.name not in live and path.is_dir() and _quiet(_contents(path)):
            orphans.append(Orphan("team", path))
    return orphans


def remove(root: Path, orphan: Orphan, session: str) -> bool:
    """Deletes a team folder, or closes a run with a partial report. Returns False if the run came back to life."""
    if orphan.kind == "team":
        if orphan.path.is_symlink():
            orphan.path.unlink()
        else:
            shutil.rmtree(orphan.path)
        return True
    with changing(runs.RunFolder(root, orphan.path.name)) as live:
        if not _abandoned(live.folder, live.run, session):
            return False
        lifecycle.abandon(live, Transcripts())
    return True


def _abandoned(folder: runs.RunFolder, run: Run, session: str) -> bool:
    if session and run.session.id == session:
        return False
    # A worker deep in a long step adds nothing to the log, but its transcript grows.
    transcripts = [run.session.transcript, *(path for worker in run.workers.values() for path in worker.transcripts)]
    return _quiet([folder.log, *(Path(path) for path in transcripts if path)])


def _contents(folder: Path) -> list[Path]:
    walk = [] if folder.is_symlink() else os.walk(folder)
    return [folder, *(Path(parent, name) for parent, folders, names in walk for name in folders + names)]


def _quiet(paths: Iterable[Path]) -> bool:
    limit = time.time() - QUIET_SECONDS
    return all(_modified(path) < limit for path in paths)


def _modified(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except OSError:
        return 0
