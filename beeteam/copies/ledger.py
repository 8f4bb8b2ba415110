"""Stamps, which tell whether a file is still as it was without reading it.

A stamp is a number whose low bits are the file's mode. The rest stands for its content: the inode and the time at which
that last changed, which no program can set. A folder's stamp is its mode alone.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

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
        return status.st_mode
    return (status.st_ctime_ns + status.st_ino) << _MODE_BITS | status.st_mode


def stamp_of_entry(entry: Entry) -> int:
    """Returns a stamp for a file of a snapshot, in which the start of its id stands for the content."""
    return int(entry.blob[:16], 16) << _MODE_BITS | int(entry.mode, 8)


def kind(stamp: int) -> int:
    """Returns `stat.S_IFDIR`, `stat.S_IFLNK` or the like."""
    return stamp & _KIND_BITS


def listing(folder: str) -> Listing:
    """Returns the stamps of a folder's entries. A folder that is gone or closed to us has none."""
    found: Listing = {}
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name in os.listdir(descriptor):
                try:
                    found[name] = stamp(os.lstat(name, dir_fd=descriptor))
                except FileNotFoundError:
                    continue
        finally:
            os.close(descriptor)
    return found


def walk(top: str | Path, enters: Callable[[str], bool]) -> Iterator[tuple[str, Listing]]:
    """Yields the listing of `top`, and of each folder below that `enters` accepts, parents first.

    A folder that the caller takes out of a listing is not entered.
    """
    pending = [""]
    while pending:
        folder = pending.pop()
        found = listing(f"{top}/{folder}")
        yield folder, found
        inner = (f"{folder}{name}/" for name, stamp in found.items() if stamp & _KIND_BITS == stat.S_IFDIR)
        pending += filter(enters, inner)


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
        old, new = before.get(folder, nothing), after.get(folder, nothing)
        if old != new:
            changed = (name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
            yield from ((folder + name, old.get(name), new.get(name)) for name in changed)


def await_tick(folder: Path) -> None:
    """Waits until the file system's clock has moved on, so that any later change gives a file another stamp."""
    os.utime(folder)
    before = folder.stat().st_ctime_ns
    deadline = time.monotonic() + 2  # the coarsest clock, which is FAT's
    while folder.stat().st_ctime_ns == before and time.monotonic() < deadline:
        time.sleep(0.001)
        os.utime(folder)
