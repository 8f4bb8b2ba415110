"""Selects the files that a task names, and splits them into shares of about one size."""

from __future__ import annotations

import math
import os
import re
import stat
from fnmatch import fnmatchcase
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo.project import git
from beeteam.run.scope import Scope

_KB = 1024
_MAX_FILE = 300 * _KB
_USUAL_SHARE = 120 * _KB
_MAX_SHARE = 400 * _KB
_MAX_SHARES = 8
# A quote counts only around a whole word, so that the apostrophe of "don't" opens none.
_WORD = re.compile(r"""(["'`])(.+?)\1(?=[,;:.]?(?:\s|$))|(\S+)""")
_LOCK = re.compile(r".*(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|ya?ml|hcl))|go\.sum|npm-shrinkwrap\.json")
_MINIFIED = re.compile(r".*([.-]min\.(m?js|css)|\.(m?js|css)\.map)")
_MINIFIED_LINE = 1000
_NOT_WALKED = {".git", ".hg", ".svn", ".bee", ".venv", "node_modules", "__pycache__"}


def split_files(root: Path, task: str) -> Scope:
    root = root.resolve()
    paths, places = _select(root, task, _project_files(root))
    where = f"under {', '.join(places)}" if places else "in the project"
    sizes: dict[str, int] = {}
    left_out: dict[str, str] = {}
    for path in paths:
        size, reason = _inspect(root / path)
        if reason:
            left_out[path] = reason
        elif size:
            sizes[path] = size
    if not sizes:
        why = f" Left out: {', '.join(sorted(set(left_out.values())))}." if left_out else ""
        raise Refusal(f"There is no file to read {where}.{why} Name source files or folders that git does not ignore.")
    shares = _balance(sizes)
    shared = {path for share in shares for path in share}
    beyond = f"beyond the run's capacity of {_MAX_SHARES} shares of {_MAX_SHARE // _KB} KB"
    left_out.update({path: beyond for path in sizes if path not in shared})
    kilobytes = math.ceil(sum(sizes[path] for path in shared) / _KB)
    text = f"{len(shared)} file{'' if len(shared) == 1 else 's'} ({kilobytes} KB) {where}"
    return Scope(text=text, shares=shares, left_out=dict(sorted(left_out.items())))


def _project_files(root: Path) -> list[str]:
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = _walk(root) if listed is None else listed.split("\0")
    return sorted({path.rstrip("/") for path in paths if path and not path.startswith(".bee/")})


def _walk(root: Path) -> list[str]:
    paths = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _NOT_WALKED]
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        paths += [os.path.relpath(os.path.join(folder, name), root) for name in names + links]
    return paths


def _select(root: Path, task: str, paths: list[str]) -> tuple[list[str], list[str]]:
    """The files that the task names, and the words that named them."""
    named: dict[str, list[str]] = {}
    for _, quoted, bare in _WORD.findall(task.replace("\0", " ")):
        word = quoted or bare
        # Punctuation may be the sentence's, or the name's.
        spellings = [word] if quoted else [word, re.sub(r"(?<=[^.])[,;:.?!]$", "", word)]
        if "://" in word or (bare and not word.strip(",;:?!")):
            continue
        for spelling in spellings:
            place = _inside(root, spelling)
            found = _matching(root, place, paths)
            if found is not None:
                named[place] = found
                break
        else:
            if "/" in word:
                raise Refusal(f'"{word}" matches no file in {root}. Name a path or a glob inside the project.')
    if not named or "." in named:
        return paths, []
    return sorted({path for found in named.values() for path in found}), list(named)


def _inside(root: Path, word: str) -> str:
    path = os.path.join(root, os.path.expanduser(word) if word.startswith("~/") else word)
    folder, name = os.path.split(os.path.normpath(path))
    # The last name stays unresolved if it can: a symlink in the project is a file of the project.
    for resolved in (Path(os.path.realpath(folder), name), Path(os.path.realpath(path))):
        if resolved.is_relative_to(root):
            return resolved.relative_to(root).as_posix()
    raise Refusal(f'"{word}" lies outside the project, {root}. Name a path inside it.')


def _matching(root: Path, place: str, paths: list[str]) -> list[str] | None:
    """None if `place` is neither a path nor a glob that matches."""
    if os.path.lexists(os.path.join(root, place)):
        return [path for path in paths if f"{path}/".startswith(f"{place}/")]
    if not re.search(r"[*?[]", place):
        return None
    pattern = place.split("/") if "/" in place else ["**", place]
    return [path for path in paths if _fits(pattern, path.split("/"))] or None


def _fits(pattern: list[str], names: list[str]) -> bool:
    """Whether the pattern matches the path, or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_fits(pattern[1:], names[skipped:]) for skipped in range(len(names)))
    return bool(names) and fnmatchcase(names[0], pattern[0]) and _fits(pattern[1:], names[1:])


def _inspect(path: Path) -> tuple[int, str]:
    """The file's size, and why no worker should get it, if so."""
    try:
        status = path.lstat()
        return status.st_size, _objection(path, status)
    except (FileNotFoundError, NotADirectoryError):  # tracked, but deleted
        return 0, ""
    except OSError:
        return 0, "unreadable"


def _objection(path: Path, status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return "symlink"
    if not stat.S_ISREG(status.st_mode):
        return "another repository" if stat.S_ISDIR(status.st_mode) else "not a regular file"
    if not status.st_size:
        return ""
    if _LOCK.fullmatch(path.name):
        return "lock file"
    with path.open("rb") as file:
        start = file.read(8000)
    if b"\0" in start:
        return "binary"
    long_lines = len(start) > _MINIFIED_LINE * (start.count(b"\n") + 1)
    if _MINIFIED.fullmatch(path.name) or (long_lines and path.suffix in (".js", ".mjs", ".css")):
        return "minified"
    return f"over {_MAX_FILE // _KB} KB" if status.st_size > _MAX_FILE else ""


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
