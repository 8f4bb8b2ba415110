"""Tells which of the project's files changed between two moments."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from beeteam.repo.git import git

Snapshot = dict[str, str]
# Running a project's code leaves these behind, and they are not always ignored.
_LITTER = {".bee", ".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".venv"}


def snapshot(root: Path) -> Snapshot:
    """Size and time of each file that differs from the last commit, or of every file where there is no git."""
    status = git(root, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", ".")
    if status is None:
        paths = list(_walk(root))
    else:
        prefix = "" if (root / ".git").exists() else (git(root, "rev-parse", "--show-prefix") or "").rstrip("\n")
        paths = [entry[3:].removeprefix(prefix) for entry in status.split("\0") if entry]
    return {path: _stamp(root / path) for path in paths if _LITTER.isdisjoint(path.split("/"))}


def changed(before: Snapshot, after: Snapshot) -> list[str]:
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _LITTER]
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)


def _stamp(path: Path) -> str:
    try:
        status = path.lstat()
    except OSError:
        return "deleted"
    return f"{status.st_size}:{status.st_mtime_ns}"
