"""Gives a copy its repositories, in which HEAD has the copy's files on top of the user's history."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from beeteam.copies import disk
from beeteam.repo import git, history, litter
from beeteam.repo.repository import Entry, Repository
from beeteam.repo.snapshots import Snapshots


class Heads(NamedTuple):
    users: str  # the user's commit, or "" if they have none
    start: str  # the commit with the copy's files, which is the same one if nothing was uncommitted


def add(
    snapshots: Snapshots, snapshot: str, entries: Mapping[str, Entry], top: Path, index: Path, mended: Collection[str]
) -> dict[str, Heads]:
    """Makes the copy's repositories, and returns their heads by folder.

    `index` has the snapshot's files, and `mended` names the links among them that lead elsewhere in the copy.
    """
    sources = {name: Repository.at(snapshots.top / name) for name in snapshots.objects.nested()}
    nested = [name for name, source in sources.items() if source and _is_real_folder(top / name)]
    sources[""] = snapshots.repository
    heads = {}
    for name in sorted([*nested, ""], reverse=True):  # A submodule's commit is part of its parent's.
        source = sources[name]
        folder = top / name
        disk.remove(folder / ".git")
        if source:
            history.lend(source, folder, "" if name else snapshots.head(snapshot))
        else:
            history.create(folder, "sha1")
        for objects in (snapshots.objects.path / "objects", *snapshots.objects.lenders().values()):
            history.borrow_objects(folder, objects)
        if name:
            history.set_index(folder, {path: entries[name + path] for path in _below(name, entries)})
        else:
            history.copy_index(folder, index)
        users = Repository(folder).head()
        inner = [other.removeprefix(name) for other in nested if other != name and other.startswith(name)]
        links = _below(name, mended)
        heads[name] = Heads(users, history.commit_files(folder, source, users, inner, links))
    return heads


def _below(folder: str, paths: Iterable[str]) -> list[str]:
    """Returns the paths that lie in the folder, as they are from there."""
    return [path.removeprefix(folder) for path in paths if path.startswith(folder)]


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and path.resolve() == path


def exclude(snapshots: Snapshots, top: Path, repositories: Iterable[str], added: Collection[str]) -> bytes:
    """Has git in the copy ignore litter and what was added to the snapshot's files.

    Returns all patterns that hold at the copy's top, besides those of its `.gitignore` files.
    """
    for name in repositories:
        patterns = [*litter.NAMES, *map(history.pattern_for, _below(name, added))]
        if not name:
            patterns[:0] = _sparse_gitignore(snapshots, top)
        with open(top / name / ".git/info/exclude", "ab") as file:
            file.write(os.fsencode("".join(f"\n{pattern}" for pattern in patterns) + "\n"))
    personal = snapshots.top / git.line(snapshots.top, "config", "--path", "core.excludesFile")
    excluded = (top / ".git/info/exclude").read_bytes()
    if personal.is_file():
        return personal.read_bytes() + b"\n" + excluded
    return excluded


def _sparse_gitignore(snapshots: Snapshots, top: Path) -> list[str]:
    """A sparse checkout obeys the `.gitignore` that it leaves out."""
    if snapshots.repository and not (top / ".gitignore").exists() and ".gitignore" in snapshots.repository.left_out():
        return [git.line(snapshots.top, "cat-file", "blob", ":.gitignore")]
    return []
