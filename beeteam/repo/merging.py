"""Merges two sets of changes to the same files, line by line as git does."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePosixPath

from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.objects import Objects
from beeteam.repo.repository import LINK, Entry
from beeteam.text import listed

Changes = Mapping[str, tuple["Entry | None", "Entry | None"]]


class Conflict(Refusal):
    """Two sets of changes cannot be merged. `paths` has the files in which they conflict."""

    def __init__(self, paths: list[str], message: str = "") -> None:
        super().__init__(message or f"The changes conflict in {listed(paths)}.")
        self.paths = paths


def merge_trees(objects: Objects, ours: Changes, theirs: Changes) -> dict[str, Entry | None]:
    """Returns the entries that bring their changes into our tree. Raises Conflict."""
    merged: dict[str, Entry | None] = {}
    conflicts = _file_or_folder(ours, theirs) | _file_or_folder(theirs, ours)
    for path, (base, other) in theirs.items():
        mine = ours[path][1] if path in ours else base
        if other == base:
            continue
        if mine in (base, other):
            merged[path] = other
            continue
        entry = _merge_file(objects, base, mine, other)
        if entry:
            merged[path] = entry
        else:
            conflicts.add(path)
    if conflicts:
        raise Conflict(sorted(conflicts))
    return merged


def _file_or_folder(side: Changes, other_side: Changes) -> set[str]:
    """Returns the paths that are a file on one side, and a folder on the other."""
    folders = {str(folder) for path, (_, new) in other_side.items() if new for folder in PurePosixPath(path).parents}
    return {path for path, (_, new) in side.items() if new and path in folders}


def _merge_file(objects: Objects, base: Entry | None, mine: Entry | None, other: Entry | None) -> Entry | None:
    """Returns the file with both sides' edits, or None if they conflict."""
    if not (base and mine and other):
        return None
    if LINK in (base.mode, mine.mode, other.mode):
        return None
    mode = other.mode if mine.mode == base.mode else mine.mode
    if mine.blob in (base.blob, other.blob):
        return Entry(mode, other.blob)
    if other.blob == base.blob:
        return Entry(mode, mine.blob)
    merged = merge_lines(objects, objects.read(base.blob), objects.read(mine.blob), objects.read(other.blob))
    if merged is None:
        return None
    return Entry(mode, objects.write(merged))


def merge_lines(objects: Objects, base: bytes, ours: bytes, theirs: bytes, *, keep_both: bool = False) -> bytes | None:
    """Returns the text with both sides' edits, or None if it is binary or they overlap.

    With `keep_both`, edits that overlap stand one after the other.
    """
    # Without --diff3, git would keep only once the lines that the two edits have in common.
    options = ["--union", "--diff3"] if keep_both else []
    with objects.scratch() as scratch:
        versions = {scratch / "ours": ours, scratch / "base": base, scratch / "theirs": theirs}
        for file, content in versions.items():
            file.write_bytes(content)
        try:
            return objects.run("merge-file", "--stdout", *options, *map(str, versions))
        except git.GitError:
            return None
