"""Stamps, which tell whether a file is still as it was without reading it.

A stamp is a number whose low bits are the file's mode. The rest stands for its content: the inode and the time at which
that last changed, which no program can set. A folder's stamp leaves the time out.
"""

from __future__ import annotations

import os
import stat
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from beeteam.repo import git
from beeteam.repo.repository import Entry

# The stamps of a folder's entries, by name.
Listing = dict[str, int]
# The listings of a tree, by folder. A folder's key ends with a slash, and the top's is "".
Ledger = dict[str, Listing]

FOLDER = stat.S_IFDIR | 0o755
_MODE_BITS = 16
_KIND_BITS = 0o170000


def stamp(status: os.stat_result) -> int:
    """Returns the stamp of what `lstat` described."""
    if stat.S_ISDIR(status.st_mode):
        return status.st_ino << _MODE_BITS | status.st_mode
    return (status.st_ctime_ns + status.st_ino) << _MODE_BITS | status.st_mode


def stamp_of_entry(entry: Entry) -> int:
    """Returns a stamp for a file of a snapshot, in which the start of its id stands for the content."""
    return int(entry.blob[:16], 16) << _MODE_BITS | int(entry.mode, 8)


def kind(stamp: int) -> int:
    """Returns `stat.S_IFDIR`, `stat.S_IFLNK` or the like."""
    return stamp & _KIND_BITS


def _is_alike(one: int | None, other: int | None) -> bool:
    """Of two folders only the modes count, since their entries have stamps of their own."""
    if one and other and kind(one) == stat.S_IFDIR:
        return (one ^ other) % (1 << _MODE_BITS) == 0
    return one == other


def listing(folder: str) -> Listing:
    """Returns the stamps of a folder's entries. A folder that is gone or closed to us has none."""
    stamps: Listing = {}
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name in os.listdir(descriptor):
                try:
                    stamps[name] = stamp(os.lstat(name, dir_fd=descriptor))
                except FileNotFoundError:
                    continue
        finally:
            os.close(descriptor)
    return stamps


def of_kind(listing: Listing, wanted: int) -> list[str]:
    """Returns the names of the entries of that kind."""
    return [name for name, stamp in listing.items() if stamp & _KIND_BITS == wanted]


def walk(
    top: str | Path,
    enters: Callable[[str], bool] | None = None,
    known: Ledger | None = None,
    changed: Collection[str] | None = None,
) -> Iterator[tuple[str, Listing]]:
    """Yields the listing of `top`, and of each folder below that `enters` accepts, parents first.

    A folder that the caller takes out of a listing is not entered. If `changed` has the folders that have changed
    since `known` was true, the others are not read again.
    """
    earlier = known or {}
    pending = [("", changed is not None)]
    while pending:
        folder, is_same_folder = pending.pop()
        if is_same_folder and folder in earlier and folder not in (changed or ()):
            stamps = dict(earlier[folder])
        else:
            stamps = listing(f"{top}/{folder}")
        yield folder, stamps
        for name in of_kind(stamps, stat.S_IFDIR):
            if not enters or enters(f"{folder}{name}/"):
                # A folder that was moved here has an inode of its own, though nothing below it has changed.
                is_same = is_same_folder and earlier.get(folder, {}).get(name) == stamps[name]
                pending.append((f"{folder}{name}/", is_same))


def changed_folders(top: Path, since: int, scratch: Path) -> set[str] | None:
    """Returns the folders in or below which something has changed since that time, or None if that is not known.

    `find` tells this several times faster than a walk of ours.
    """
    if not 0 < since <= time.time_ns():
        return None
    with tempfile.NamedTemporaryFile(dir=scratch) as reference:
        os.utime(reference.name, ns=(since - 1, since - 1))
        search = subprocess.run(["find", ".", "-cnewer", reference.name, "-print0"], cwd=top, capture_output=True)
    if search.returncode != 0:
        return None
    changed: set[str] = set()
    for path in git.split(search.stdout):
        folder = f"{path}/".removeprefix("./")
        while folder not in changed:
            changed.add(folder)
            folder, _ = split(folder[:-1])
    return changed


def split(path: str) -> tuple[str, str]:
    """Returns the key of the path's folder, and its name there."""
    folder, slash, name = path.rpartition("/")
    return folder + slash, name


def find(ledger: Ledger, path: str) -> int | None:
    """Returns the stamp that the ledger has for the path."""
    folder, name = split(path)
    return ledger.get(folder, {}).get(name)


def differences(before: Ledger, after: Ledger) -> Iterator[tuple[str, int | None, int | None]]:
    """Yields each path whose stamp differs, with its stamp on both sides."""
    nothing: Listing = {}
    for folder in before.keys() | after.keys():
        old = before.get(folder, nothing)
        new = after.get(folder, nothing)
        if old != new:
            changed = (name for name in old.keys() | new.keys() if not _is_alike(old.get(name), new.get(name)))
            yield from ((folder + name, old.get(name), new.get(name)) for name in changed)


def next_tick(folder: Path) -> int:
    """Waits until the file system's clock has moved on, and returns a time after every change that was made before."""
    os.utime(folder)
    before = folder.stat().st_ctime_ns
    deadline = time.monotonic() + 2  # the coarsest clock, which is FAT's
    while folder.stat().st_ctime_ns == before and time.monotonic() < deadline:
        time.sleep(0.001)
        os.utime(folder)
    return folder.stat().st_ctime_ns
