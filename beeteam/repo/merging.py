"""Merges two sets of changes to the same files, line by line as git does."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePosixPath

from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.objects import Objects
from beeteam.repo.repository import LINK, Entry
from beeteam.repo.wording import listed

Changes = Mapping[str, tuple["Entry | None", "Entry | None"]]


class Conflict(Refusal):
    def __init__(self, paths: list[str], message: str = "") -> None:
        super().__init__(message or f"The changes conflict in {listed(paths)}.")
        self.paths = paths


def merge_trees(objects: Objects, ours: Changes, theirs: Changes) -> dict[str, Entry | None]:
    """The entries that bring their changes into our tree. Raises Conflict."""
    merged, conflicts = {}, _file_or_folder(ours, theirs) | _file_or_folder(theirs, ours)
    for path, (base, other) in theirs.items():
        mine = ours[path][1] if path in ours else base
        if other == base:
            continue
        if mine in (base, other):
            merged[path] = other
        elif base and mine and other and (entry := _merge_file(objects, base, mine, other)):
            merged[path] = entry
        else:
            conflicts.add(path)
    if conflicts:
        raise Conflict(sorted(conflicts))
    return merged


def _file_or_folder(one: Changes, other: Changes) -> set[str]:
    """The paths that are a file on one side, and a folder on the other."""
    folders = {str(folder) for path, (_, new) in other.items() if new for folder in PurePosixPath(path).parents}
    return {path for path, (_, new) in one.items() if new and path in folders}


def _merge_file(objects: Objects, base: Entry, mine: Entry, other: Entry) -> Entry | None:
    if LINK in (base.mode, mine.mode, other.mode):
        return None
    mode = other.mode if mine.mode == base.mode else mine.mode
    if mine.blob in (base.blob, other.blob):
        return Entry(mode, other.blob)
    if other.blob == base.blob:
        return Entry(mode, mine.blob)
    with objects.scratch() as scratch:
        versions = {scratch / "mine": mine, scratch / "base": base, scratch / "other": other}
        for file, entry in versions.items():
            file.write_bytes(objects.read(entry.blob))
        try:
            return Entry(mode, objects.write(objects.run("merge-file", "--stdout", *map(str, versions))))
        except git.GitError:  # The edits overlap, or the file is binary.
            return None
