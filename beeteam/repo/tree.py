"""Tells which of the project's files changed between two moments."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from beeteam.names import SKIPPED_FOLDERS
from beeteam.repo.client_files import is_clients
from beeteam.repo.git import git, line
from beeteam.repo.repository import Repository

Stamps = dict[str, str]


def stamps(root: Path) -> Stamps:
    """Returns the size and time of each file that differs from the last commit, or of every file without git."""
    return {path: _stamp(root / path) for path in _uncommitted(root) if SKIPPED_FOLDERS.isdisjoint(path.split("/"))}


def changed(before: Stamps, after: Stamps) -> list[str]:
    """Returns the paths whose stamps differ, in order."""
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def _uncommitted(root: Path) -> Iterator[str]:
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
    status = git(root, "status", *options, ".")
    if status is None:
        yield from (path for path in _walk(root) if not is_clients(root, path))
        return
    prefix = ""
    if not (root / ".git").exists():
        prefix = line(root, "rev-parse", "--show-prefix")
    for entry in filter(None, status.split("\0")):
        path = entry[3:].removeprefix(prefix).rstrip("/")
        if entry.startswith("??") and is_clients(root, path):
            continue
        nested = None if (root / path).is_symlink() else Repository.at(root / path)
        if not nested:
            yield path
        elif Repository(root).holds(nested):
            yield from (f"{path}/{name}" for name in _changed_in_nested(root, path))


def _changed_in_nested(root: Path, path: str) -> list[str]:
    """Returns a nested repository's files that are uncommitted, or differ from the commit that the project pins."""
    names = list(_uncommitted(root / path))
    pinned = line(root, "rev-parse", "--verify", "--quiet", f"HEAD:./{path}")
    if pinned:
        moved = git(root / path, "diff-tree", "-r", "-z", "--name-only", pinned, "HEAD", "--") or ""
        names += moved.split("\0")
    return [name for name in names if name]


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in SKIPPED_FOLDERS]
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)


def _stamp(path: Path) -> str:
    try:
        status = path.lstat()
    except OSError:
        return "deleted"
    return f"{status.st_size}:{status.st_mtime_ns}"
