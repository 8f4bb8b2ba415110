"""All that knows the copies which a run had before they left the project. Its workers may still have work in them."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any

from beeteam.copies import disk
from beeteam.names import COPIES
from beeteam.repo.snapshots import Snapshots


def old_home(root: Path, run: str) -> Path:
    """Returns the folder in the project that has the slots of such a run. They need no lease."""
    return root.resolve() / COPIES / run


def remove_old_homes(root: Path, open_runs: Collection[str]) -> None:
    """Deletes those of all runs but the open ones."""
    for home in (root / COPIES).glob("*"):
        if home.is_dir() and home.name not in open_runs:
            disk.remove(home)
    if not open_runs:
        disk.remove((root / COPIES).parent)


def with_heads(notes: dict[str, Any], snapshots: Snapshots) -> dict[str, Any]:
    """Completes the notes of such a copy, whose HEAD is the user's commit. No commit has their working tree."""
    return {"heads": {"": (snapshots.head(notes["snapshot"]), "")}, **notes}
