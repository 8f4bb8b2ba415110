"""Lets a command use Python's bytecode caches, without letting a cache hide an edit."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from beeteam.proof.folders import walk
from beeteam.repo.git import git


def prepare(cwd: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Removes the caches that may be stale, and returns the variables for the command."""
    prefix = env.get("PYTHONPYCACHEPREFIX")
    for folder, names in walk(cwd.absolute()):
        if any(name.endswith(".py") for name in names):
            _drop_stale(folder, folder / "__pycache__")
            if prefix:
                _drop_stale(folder, Path(prefix, *folder.parts[1:]))
    # New caches are written only where they do not show as changes to the project.
    if prefix or git(cwd, "check-ignore", "__pycache__/module.pyc"):
        return {}
    return {"PYTHONDONTWRITEBYTECODE": "1"}


def _drop_stale(sources: Path, caches: Path) -> None:
    """Removes caches older than their source. Python itself trusts one whose source has the same size and second."""
    with suppress(OSError):
        for name in os.listdir(caches):
            with suppress(OSError):
                source = (sources / f"{name.partition('.')[0]}.py").stat()
                if name.endswith(".pyc") and source.st_ctime_ns >= (caches / name).stat().st_mtime_ns:
                    (caches / name).unlink()
