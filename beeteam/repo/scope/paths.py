"""Reads the paths in a task. They start where the user stands, and come out relative to the project's root."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from beeteam.errors import Refusal

# A quote counts only around a whole word, so that the apostrophe of "don't" opens none.
_WORD = re.compile(r"""(["'`])(.+?)\1(?=[,;:.]?(?:\s|$))|(\S+)""")


def words(task: str) -> list[str]:
    """Splits a task into words. What stands in quotes is one word."""
    return [quoted or bare for _, quoted, bare in _WORD.findall(task.replace("\0", " "))]


def lookup(root: Path, cwd: Path, word: str, paths: list[str]) -> tuple[str, list[str]] | None:
    """Returns the place that the word names, with those of `paths` that lie in it, or None if it names no place."""
    if "://" in word or not word.strip(",;:?!"):
        return None
    root = root.resolve()
    starts = [root]
    if root in cwd.resolve().parents:
        starts.insert(0, cwd.resolve())
    # Punctuation may be the sentence's, or the name's.
    for spelling in dict.fromkeys([word, re.sub(r"(?<=[^.])[,;:.?!]$", "", word)]):
        for start in starts:
            place = _lookup_from(root, start, spelling, paths)
            if place:
                return place
    return None


def _lookup_from(root: Path, start: Path, word: str, paths: list[str]) -> tuple[str, list[str]] | None:
    """Looks the word up from one folder: as a name, and then as a glob."""
    at_any_depth = "/" not in word and _is_glob(word) and not os.path.lexists(start / word)
    if at_any_depth:
        word = f"**/{word}"
    place = _inside(root, start, word)
    inside = [path for path in paths if place == "." or f"{path}/".startswith(f"{place}/")]
    if inside or os.path.lexists(root / place):
        return place, inside
    if not _is_glob(place):
        return None
    matching = [path for path in paths if _fits(place.split("/"), path.split("/"))]
    if not matching:
        return None
    if at_any_depth:
        place = place.removeprefix("**/")
    return place, matching


def _is_glob(word: str) -> bool:
    return bool(re.search(r"[*?[]", word))


def _inside(root: Path, start: Path, word: str) -> str:
    """Returns the word's path from the project's root. Raises Refusal if it lies outside."""
    path = os.path.join(start, os.path.expanduser(word) if word.startswith("~/") else word)
    folder, name = os.path.split(os.path.normpath(path))
    # The last name stays unresolved if it can: a symlink in the project is a file of the project.
    for resolved in (Path(os.path.realpath(folder), name), Path(os.path.realpath(path))):
        if resolved.is_relative_to(root):
            return resolved.relative_to(root).as_posix()
    raise Refusal(f'"{word}" lies outside the project, {root}. Name a path inside it.')


def _fits(pattern: list[str], names: list[str]) -> bool:
    """Tells whether the pattern matches the path, or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_fits(pattern[1:], names[skipped:]) for skipped in range(len(names)))
    return bool(names) and fnmatchcase(names[0], pattern[0]) and _fits(pattern[1:], names[1:])
