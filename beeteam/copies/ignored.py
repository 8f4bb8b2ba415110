"""The project's ignored files: those that a copy is to get, and those that it lacks."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from beeteam.copies import disk, ledger, stacks
from beeteam.errors import Refusal
from beeteam.repo import litter
from beeteam.repo.snapshots import Snapshots

MAX_COUNTED_BYTES = 2 * 10**9
_LIST = ".worktreeinclude"


class Ignored(NamedTuple):
    path: str  # from the project's root
    size: int  # in bytes; counting stops once it is over MAX_COUNTED_BYTES


def included(snapshots: Snapshots, patterns: Sequence[str], provided: Collection[str]) -> list[str]:
    """Returns the ignored files that the patterns or `.worktreeinclude` name, besides those that are `provided`.

    The patterns are from the project's root. All paths are from the top of the repository.
    """
    lists = {under: _read_list(snapshots.top / under / _LIST) for under in ("", snapshots.prefix)}
    lists[snapshots.prefix] += patterns
    specs = {under: _compiled(lines) for under, lines in lists.items() if lines}
    if not specs:
        return []

    def is_named(path: str) -> bool:
        return any(spec.match_file(path[len(under) :]) for under, spec in specs.items() if path.startswith(under))

    def is_searched(folder: str) -> bool:
        is_cache = litter.is_cache(folder) or stacks.is_build_cache(snapshots.top, folder[:-1])
        return not lies_in(folder, provided) and (is_named(folder) or not is_cache)

    candidates: list[str] = []
    for path in _not_provided(snapshots, provided):
        if (snapshots.top / path).is_symlink() or not (snapshots.top / path).is_dir():
            candidates.append(path)
        elif is_searched(f"{path}/"):
            for inner, listing in ledger.walk(snapshots.top / path, lambda inner: is_searched(f"{path}/{inner}")):  # noqa: B023
                listing.pop(".git", None)
                candidates += _files_of(f"{path}/{inner}", listing)
    return sorted(filter(is_named, candidates))


def lacking(snapshots: Snapshots, provided: Collection[str]) -> list[Ignored]:
    """Returns the topmost ignored files and folders of the project that have something which is not `provided`."""
    lacked = []
    for path in _not_provided(snapshots, provided):
        is_cache = litter.is_cache(path) or stacks.is_build_cache(snapshots.top, path)
        if path.startswith(snapshots.prefix) and not is_cache and _lacks_a_file(snapshots.top, path, provided):
            size = disk.size(snapshots.top / path, MAX_COUNTED_BYTES)
            lacked.append(Ignored(path.removeprefix(snapshots.prefix), size))
    return lacked


def _lacks_a_file(top: Path, path: str, provided: Collection[str]) -> bool:
    if (top / path).is_symlink() or not (top / path).is_dir():
        return True
    walk = ledger.walk(top / path, lambda inner: not (litter.is_cache(inner) or lies_in(f"{path}/{inner}", provided)))
    files = (file for inner, listing in walk for file in _files_of(f"{path}/{inner}", listing))
    return any(file not in provided and not litter.is_cache(file) for file in files)


def _files_of(folder: str, listing: ledger.Listing) -> Iterator[str]:
    return (folder + name for name, stamp in listing.items() if ledger.kind(stamp) != stat.S_IFDIR)


def _not_provided(snapshots: Snapshots, provided: Collection[str]) -> list[str]:
    ignored = snapshots.ignored()
    topmost = (path for path in ignored if not lies_in(os.path.dirname(path), ignored))
    return sorted(path for path in topmost if not lies_in(path, provided) and ".bee" not in path.split("/"))


def lies_in(path: str, folders: Collection[str]) -> bool:
    """Returns whether the path is one of the folders, or lies below one."""
    pure = PurePosixPath(path)
    return any(str(above) in folders for above in (pure, *pure.parents))


def _read_list(file: Path) -> list[str]:
    if not file.is_file():
        return []
    return file.read_bytes().decode("utf-8-sig", "surrogateescape").splitlines()


def _compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise Refusal(f"A pattern in {_LIST} or agent_teams.copies.include is wrong. {error}") from None
