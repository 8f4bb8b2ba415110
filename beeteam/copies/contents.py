"""Brings the files of a slot to a wanted state by their differences.

A file stays if its origin has the stamp that it had when the file was written, and the file has the stamp that it got
then. All else is deleted, and what is then missing is written. The record is saved last and never vouches for a newer
file, so a crash at any point does no harm.
"""

from __future__ import annotations

import marshal
import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from beeteam.copies import disk, ledger, stacks
from beeteam.copies.ledger import Ledger
from beeteam.copies.origins import Origins, read_tree
from beeteam.copies.places import Slot
from beeteam.names import COPY_NOTES
from beeteam.repo import git, litter
from beeteam.repo.objects import Objects
from beeteam.repo.repository import Entry
from beeteam.store import files

# Tools tell by content or by the exact time whether a file in these has changed.
_PACKAGE_FOLDERS = {"node_modules", "site-packages"}
_CLOCK_SKEW_NS = 300 * 10**9  # by which another file system's clock may be behind the slot's


class _Record(NamedTuple):
    """What is known of a slot from its last use. Times are by the clock of its file system."""

    origins: Ledger
    stamps: Ledger
    written_at: int  # Each folder that has not changed since then is as `stamps` has it.
    trees: dict[str, tuple[int, int, Ledger]]  # for each cloned folder of the user's: its stamp, when read, and what


class Contents:
    """The files of one slot. A path is from the slot's folder, unless it is said to be from the copy's top."""

    def __init__(self, slot: Slot, top: Path, objects: Objects) -> None:
        self.slot = slot
        self.top = top
        self.objects = objects
        self.index = slot.notes / "index"  # of the snapshot's files, with what git needs to see that one has changed
        self.tools = slot.notes / "tools"  # for the stacks' own files, and caches outside the copy
        self._under = f"{top.relative_to(slot.path)}/"
        self._wanted = Origins()
        self._record = _Record(self._wanted.stamps, {}, 0, {})
        self._written: set[str] = set()  # folders whose stamps are yet to be noted

    def bring_to(self, snapshot: str, entries: Mapping[str, Entry], cloned: Mapping[str, Path]) -> None:
        """Leaves the snapshot's files, clones of the user's, and build caches. Keys are from the copy's top."""
        earlier = self._load()
        with ThreadPoolExecutor() as pool:
            changed = pool.submit(ledger.changed_folders, self.slot.path, earlier.written_at, self.slot.notes)
            self._want(entries, cloned, earlier)
        self._clear(earlier, changed.result())
        self._outdate_builds(earlier.origins)
        self.tools.mkdir(exist_ok=True)
        self.top.mkdir(parents=True, exist_ok=True)
        disk.remove(f"{self.index}.lock")  # A killed git leaves it.
        if not earlier.origins:
            disk.remove(self.index)
        self.objects.run("read-tree", "--reset", snapshot, index=self.index, folder=self.top)
        self._write(self._missing())
        self._record = self._record._replace(written_at=ledger.next_tick(self.slot.notes))

    def seal(self) -> None:
        """Vouches for the files that were written as they are now, which is after the stacks have relocated them."""
        for folder in self._written:
            self._record.stamps[folder] = ledger.listing(f"{self.slot.path}/{folder}")
        self._written.clear()
        # JSON would take longer than all the rest of a warm copy.
        files.replace(self.slot.notes / "record", marshal.dumps(tuple(self._record)), durable=False)
        ledger.next_tick(self.slot.notes)

    def unsealed(self, paths: Collection[str]) -> list[str]:
        """Returns those of the paths, from the copy's top, in whose folders something has been written since `seal`."""
        return [path for path in paths if ledger.split(self._under + path)[0] in self._written]

    def links(self) -> list[str]:
        """Returns the wanted links, from the copy's top."""
        return [self.from_top(path) for path in self._wanted.links()]

    def from_top(self, path: str) -> str:
        """Returns the path as it is from the copy's top."""
        if path.startswith(self._under):
            return path.removeprefix(self._under)
        return posixpath.relpath(path, self._under)

    def read(self) -> Ledger:
        """Returns the stamps of all that is there now, without build caches."""
        changed = ledger.changed_folders(self.slot.path, self._record.written_at, self.slot.notes)
        stamps: Ledger = {}
        for folder, listing in ledger.walk(self.slot.path, known=self._record.stamps, changed=changed):
            for name in listing.keys() - self._wanted.stamps.get(folder, {}).keys():
                if folder + name == COPY_NOTES or self._is_cache(folder + name, listing[name]):
                    del listing[name]
            stamps[folder] = listing
        return stamps

    def can_write_again(self, path: str, stamp: int) -> bool:
        """Tells whether a file with that stamp is as it came from its origin."""
        return bool(ledger.find(self._wanted.stamps, path)) and ledger.find(self._record.stamps, path) == stamp

    def write_again(self, paths: Collection[str]) -> None:
        """Writes wanted files and folders that have been deleted."""
        if any(map(self._matters_to_builds, paths)):
            self._drop_caches()
        self._write(sorted(paths))

    def _load(self) -> _Record:
        try:
            return _Record(*marshal.loads((self.slot.notes / "record").read_bytes()))
        except (OSError, EOFError, ValueError, TypeError):
            return _Record({}, {}, 0, {})

    def _want(self, entries: Mapping[str, Entry], cloned: Mapping[str, Path], earlier: _Record) -> None:
        self._wanted.add_folder(self._under)
        for path, entry in entries.items():
            self._wanted.add_entry(self._under + path, entry)
        for from_top, source in sorted(cloned.items()):
            path = posixpath.normpath(self._under + from_top)
            if source.is_symlink() or not source.is_dir():
                self._wanted.add_file(path, str(source))
            elif not stacks.is_build_cache(self.top, from_top):  # The user's cache only starts the copy's own.
                self._wanted.add_tree(path, str(source), self._read_source(source, earlier))

    def _read_source(self, source: Path, earlier: _Record) -> Ledger:
        """Returns the stamps of a folder of the user's. One in which nothing has changed is not read again."""
        stamp, read_at, listings = earlier.trees.get(str(source), (0, 0, {}))
        status = source.stat()
        if stamp != ledger.stamp(status) or ledger.changed_folders(source, read_at, self.slot.notes) != set():
            read_at = ledger.next_tick(self.slot.notes)
            if status.st_dev != self.slot.notes.stat().st_dev:
                read_at -= _CLOCK_SKEW_NS
            listings = read_tree(str(source))
        self._record.trees[str(source)] = ledger.stamp(status), read_at, listings
        return listings

    def _clear(self, earlier: _Record, changed: set[str] | None) -> None:
        """Deletes all that the earlier record does not vouch for, except build caches."""
        is_wanted = self._wanted.stamps.__contains__
        for folder, listing in ledger.walk(self.slot.path, is_wanted, earlier.stamps, changed):
            wanted = self._wanted.stamps[folder]
            was_wanted = earlier.origins.get(folder, {})
            noted = earlier.stamps.get(folder, {})
            self._record.stamps[folder] = listing
            if listing == noted and wanted == was_wanted and listing.keys() == wanted.keys():
                continue
            for name, stamp in list(listing.items()):
                if name in wanted and wanted[name] == was_wanted.get(name) and stamp == noted.get(name):
                    continue
                path = folder + name
                del listing[name]
                if path != COPY_NOTES and (name in wanted or not self._is_cache(path, stamp)):
                    self._delete(path)

    def _missing(self) -> list[str]:
        """Returns what is wanted and not there, parents first."""
        missing = []
        for folder, wanted in self._wanted.stamps.items():
            present = self._record.stamps.get(folder, {})
            if len(present) < len(wanted):
                missing += [folder + name for name in wanted.keys() - present.keys()]
        return missing

    def _outdate_builds(self, earlier: Ledger) -> None:
        """Sees to it that no tool takes a stale build for a fresh one, though a clone has its source's time.

        A clone may be older than a cached build that was made from the file that it replaces. It may also be a build
        of the user's own code, and newer than the copy's sources.
        """
        if not earlier:
            return
        arriving = list(filter(self._matters_to_builds, self._missing()))
        if arriving:
            self._drop_caches()
        if any(ledger.find(earlier, path) != ledger.find(self._wanted.stamps, path) for path in arriving):
            for path in self._wanted.tracked:
                folder, name = ledger.split(path)
                if self._record.stamps.get(folder, {}).pop(name, None):
                    self._delete(path)

    def _matters_to_builds(self, path: str) -> bool:
        if path in self._wanted.tracked or f"{path}/" in self._wanted.stamps:
            return False
        return _PACKAGE_FOLDERS.isdisjoint(path.split("/")) and not litter.is_by_product(path)

    def _is_cache(self, path: str, stamp: int) -> bool:
        return ledger.kind(stamp) == stat.S_IFDIR and stacks.is_build_cache(self.top, self.from_top(path))

    def _drop_caches(self) -> None:
        for folder, listing in ledger.walk(self.slot.path, self._wanted.stamps.__contains__):
            for name in listing.keys() - self._wanted.stamps[folder].keys():
                if self._is_cache(folder + name, listing[name]):
                    self._delete(folder + name)
        disk.remove(self.tools / "target")

    def _delete(self, path: str) -> None:
        disk.remove(self.slot.path / path)
        if os.path.lexists(self.slot.path / path):
            raise OSError(f"{path}, which an earlier command left there, cannot be deleted")

    def _write(self, paths: list[str]) -> None:
        """Writes wanted paths. A snapshot's file gets the present time, so that no older build passes for fresh."""
        tracked = []
        cloned = defaultdict(list)
        comes_whole: set[str] = set()
        for path in paths:
            folder, name = ledger.split(path)
            self._written.add(folder)
            if folder in comes_whole:
                comes_whole.add(f"{path}/")
            elif path in self._wanted.tracked:
                tracked.append(self.from_top(path))
            elif f"{path}/" in self._wanted.stamps and not self._wanted.is_whole(f"{path}/"):
                os.makedirs(f"{self.slot.path}/{path}", exist_ok=True)
            else:
                source = self._wanted.source_of(path)
                if os.path.basename(source) == name:
                    cloned[f"{self.slot.path}/{folder}"].append(source)
                    comes_whole.add(f"{path}/")
                else:  # A clone cannot change its name.
                    disk.copy(source, f"{self.slot.path}/{path}")
        disk.clone(cloned)
        if tracked:
            checkout = ("-c", "checkout.workers=0", "checkout-index", "--force", "-u", "-z", "--stdin")
            self.objects.run(*checkout, stdin=git.joined(sorted(tracked)), index=self.index, folder=self.top)
