"""Recognises what running a project's code leaves behind. It is not always ignored, and is never anyone's work."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cache
from pathlib import Path

from beeteam.repo import git
from beeteam.repo.client_files import is_clients

_CACHES = (
    ".bee __pycache__ *.pyc .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .coverage .coverage.* "
    "*.egg-info .nyc_output .eslintcache *.tsbuildinfo .gradle .DS_Store"
)
NAMES = [*_CACHES.split(), "node_modules", ".venv"]
EXCLUDES = [f"--exclude={name}" for name in NAMES]
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_CACHE = re.compile("|".join(map(translate, _CACHES.split())))
# A virtual environment and a build folder such as cargo's may have any name, but each holds one of these files.
_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt")
_BY_PRODUCT = re.compile(
    r"(\.(db|db3|sqlite3?|duckdb|rdb)(-wal|-shm|-journal|\.wal)?|\.log(\.\d+)?|\.pid|(^|/)nohup\.out)\Z", re.I
)


def is_by_product(path: str) -> bool:
    """Tells by its name whether a file is a database or a log, which a program writes merely by running."""
    return bool(_BY_PRODUCT.search(path))


def is_cache(path: str) -> bool:
    """Tells whether a change to the file is litter even if the project tracks it."""
    return any(map(_CACHE.match, path.split("/")))


def without_litter(top: Path, untracked: Iterable[str]) -> list[str]:
    """Returns the paths that lie in no virtual environment and no build cache, and that the client did not leave."""

    @cache
    def is_in_cache(folder: str) -> bool:
        if not folder:
            return False
        return is_in_cache(os.path.dirname(folder)) or any(os.path.exists(top / folder / mark) for mark in _MARKS)

    return [path for path in untracked if not (is_in_cache(os.path.dirname(path)) or is_clients(top, path))]


def new_files(root: Path) -> list[str]:
    """Returns the untracked files in that folder that are neither ignored nor litter."""
    return without_litter(root, git.split(git.run(root, *_UNTRACKED, *EXCLUDES)))


def exclusions(root: Path) -> list[str]:
    """Returns the pathspecs that keep untracked litter out of a git command in that folder.

    Each names the outermost folder that holds nothing else, so that an environment of any size needs only one.
    """
    new = new_files(root)
    litter = set(git.split(git.run(root, *_UNTRACKED))).difference(new)
    if not litter:
        return []
    tracked = git.split(git.run(root, "ls-files", "-z"))
    in_use = {folder for parent in set(map(os.path.dirname, [*new, *tracked])) for folder in _down_to(parent)}
    outermost = {next((place for place in _down_to(path) if place not in in_use), path) for path in litter}
    return [f":(exclude,literal){place}" for place in sorted(outermost)]


def _down_to(path: str) -> Iterator[str]:
    """Yields the folders on the way to the path, and then the path."""
    return itertools.accumulate(path.rstrip("/").split("/"), os.path.join)
