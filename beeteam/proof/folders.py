"""Walks the folders that hold a project's own code."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

_NOT_OWN = {"node_modules", "__pycache__", "site-packages", "vendor"}
_MARKS_NOT_OWN = {"pyvenv.cfg", "CACHEDIR.TAG"}  # a virtual environment, and a build folder such as cargo's


def walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Yields each folder with the names of its files. Hidden folders and dependencies are left out."""
    for folder, folders, names in os.walk(root):
        if folder != str(root) and not _MARKS_NOT_OWN.isdisjoint(names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name not in _NOT_OWN and not name.startswith("."))
        yield Path(folder), names
