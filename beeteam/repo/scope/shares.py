"""Selects the files that a task names, and splits them into shares of about one size."""

from __future__ import annotations

import math
import os
import stat
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.names import SKIPPED_FOLDERS
from beeteam.repo import litter
from beeteam.repo.git import git
from beeteam.repo.scope import paths, unread
from beeteam.run.scope import Scope

_KB = 1024
_MAX_FILE = 300 * _KB
_USUAL_SHARE = 120 * _KB
_MAX_SHARE = 400 * _KB
_MAX_SHARES = 8


def split_files(root: Path, task: str, cwd: Path | None = None) -> Scope:
    """Returns the scope of the files that the task names, or of the whole project if it names none."""
    root = root.resolve()
    chosen, places = _select(root, cwd or root, task, _project_files(root))
    where = f"under {', '.join(places)}" if places else "in the project"
    sizes: dict[str, int] = {}
    left_out: dict[str, str] = {}
    for path in chosen:
        size, reason = _inspect(root / path)
        if reason:
            left_out[path] = reason
        elif size:
            sizes[path] = size
    if not sizes:
        why = ""
        if left_out:
            why = f" Left out: {', '.join(sorted(set(left_out.values())))}."
        raise Refusal(f"There is no file to read {where}.{why} Name source files or folders that git does not ignore.")
    shares = _balance(sizes)
    shared = {path for share in shares for path in share}
    beyond = f"beyond the run's capacity of {_MAX_SHARES} shares of {_MAX_SHARE // _KB} KB"
    left_out.update({path: beyond for path in sizes if path not in shared})
    kilobytes = math.ceil(sum(sizes[path] for path in shared) / _KB)
    noun = "file" if len(shared) == 1 else "files"
    text = f"{len(shared)} {noun} ({kilobytes} KB) {where}"
    return Scope(text=text, shares=shares, left_out=dict(sorted(left_out.items())))


def _project_files(root: Path) -> list[str]:
    tracked = git(root, "ls-files", "-z")
    if tracked is None:
        tracked = ""
        untracked = litter.without_litter(root, _walk(root))
    else:
        untracked = litter.new_files(root)
    names = [*tracked.split("\0"), *untracked]
    return sorted({path.rstrip("/") for path in names if path and not path.startswith(".bee/")})


def _walk(root: Path) -> list[str]:
    files = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in SKIPPED_FOLDERS]
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        files += [os.path.relpath(os.path.join(folder, name), root) for name in names + links]
    return files


def _select(root: Path, cwd: Path, task: str, listed: list[str]) -> tuple[list[str], list[str]]:
    """Returns the files that the task names, and the places that it names them by."""
    named: dict[str, list[str]] = {}
    for word in paths.words(task):
        place = paths.lookup(root, cwd, word, listed)
        if place:
            named.update([place])
        elif "/" in word and "://" not in word:
            raise Refusal(f'"{word}" matches no file in {root}. Name a path or a glob inside the project.')
    if not named or "." in named:
        return listed, []
    return sorted({path for inside in named.values() for path in inside}), list(named)


def _inspect(path: Path) -> tuple[int, str]:
    """Returns the file's size, and the label under which it is left out, or "" if a worker should read it."""
    try:
        status = path.lstat()
        return status.st_size, _why_unread(path, status)
    except (FileNotFoundError, NotADirectoryError):  # tracked, but deleted
        return 0, ""
    except OSError:
        return 0, "unreadable"


def _why_unread(path: Path, status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return "symlink"
    if stat.S_ISDIR(status.st_mode):
        return "another repository"
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    if not status.st_size:
        return ""
    with path.open("rb") as file:
        reason = unread.by_name(path.name) or unread.by_content(path.name, file.read(8000))
    if not reason and status.st_size > _MAX_FILE:
        return f"over {_MAX_FILE // _KB} KB"
    return reason


def _balance(sizes: dict[str, int]) -> list[list[str]]:
    """Gives each file, largest first, to the lightest share. A file for which there is no room is in none."""
    count = min(max(2, round(sum(sizes.values()) / _USUAL_SHARE)), _MAX_SHARES, len(sizes))
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for path in sorted(sizes, key=lambda path: (-sizes[path], path)):
        lightest = loads.index(min(loads))
        if loads[lightest] + sizes[path] <= _MAX_SHARE:
            shares[lightest].append(path)
            loads[lightest] += sizes[path]
    return sorted(sorted(share) for share in shares)
