"""The commands that the user has approved. Kept outside the repository, so that a clone cannot approve its own."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from beeteam.store import files

_VERSION = 1


def approved(root: Path, command: str) -> bool:
    path, record = _entry(root, command)
    try:
        return bool(files.read_json(path) == record)
    except (OSError, ValueError):
        return False


def approve(root: Path, command: str) -> None:
    files.write_json(*_entry(root, command))


def _entry(root: Path, command: str) -> tuple[str, dict[str, object]]:
    """One file for each approval, so that writers need no lock."""
    record = {"version": _VERSION, "project": str(root.resolve()), "command": command}
    name = hashlib.sha256(json.dumps(record).encode()).hexdigest()
    return files.data_path("approvals", f"{name}.json"), record
