"""Brings the files of a slot to a wanted state by their differences.

Every wanted file has an origin, which is a snapshot's entry or a file of the user's. A file stays if its origin has the
stamp that it had when the file was written, and the file has the stamp that it got then. All else is deleted, and what
is then missing is written. The ledgers are saved last and never vouch for a newer file, so a crash at any point does
no harm.
"""

from __future__ import annotations

import json
import os
import posixpath
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from beeteam.copies import disk, ledger, stacks
from beeteam.copies.ledger import Ledger
from beeteam.copies.places import Slot
from beeteam.names import COPY_NOTES
from beeteam.repo import git, litter
from beeteam.repo.objects import Objects
from beeteam.repo.repository import Entry
from beeteam.store import files

_CLONED_KINDS = (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR)
# Tools tell by content or by the exact time whether a file in these has changed.
_PACKAGE_FOLDERS = {"node_modules", "site-packages"}


class Contents:
    """The files of one slot. A path is from the slot's folder, unless it is said to be from the copy's top."""

    def __init__(self, slot: Slot, top: Path, objects: Objects) -> None:
        self.slot, self.top, self.objects = slot, top, objects
        self.index = slot.notes / "index"  # of the snapshot's files, with what git needs to see that one has changed
        self.tools = slot.notes / "tools"  # for the stacks' own files, and caches outside the copy
        self._under = f"{top.relative_to(slot.path)}/"
        self._origins: Ledger = {"": {}}
        self._stamps: Ledger = {}
        self._tracked: set[str] = set()
        self._sources: dict[str, str] = {}  # the user's folder for each cloned folder, and file for each single file
        self._written: set[str] = set()  # folders whose stamps are yet to be noted
        self._has_new_ledgers = False
        self._want_folder(self._under)

    def bring_to(self, snapshot: str, entries: Mapping[str, Entry], cloned: Mapping[str, Path]) -> None:
        """Leaves the snapshot's files, clones of the user's, and build caches. Keys are from the copy's top."""
        for path, entry in entries.items():
            if self._want(self._under + path, ledger.stamp_of_entry(entry)):
                self._tracked.add(self._under + path)
        for path, source in sorted(cloned.items()):
            if not stacks.is_build_cache(self.top, path):  # The user's cache only starts the copy's own.
                self._want_clone(posixpath.normpath(self._under + path), str(source))
        earlier = self.slot.read("ledgers") or {"origins": {}, "stamps": {}}
        self._has_new_ledgers = earlier["origins"] != self._origins
        caches = self._clear(earlier["origins"], earlier["stamps"])
        self._outdate_builds(earlier["origins"], caches)
        self.tools.mkdir(exist_ok=True)
        self.top.mkdir(parents=True, exist_ok=True)
        disk.remove(f"{self.index}.lock")  # A killed git leaves it.
        if not earlier["origins"]:
            disk.remove(self.index)
        self.objects.run("read-tree", "--reset", snapshot, index=self.index, folder=self.top)
        self._write(self._missing())

    def seal(self) -> None:
        """Vouches for the files that were written as they are now, which is after the stacks have relocated them."""
        for folder in self._written:
            found = ledger.listing(f"{self.slot.path}/{folder}")
            self._stamps[folder] = {name: found[name] for name in self._origins[folder] if name in found}
        if self._written or self._has_new_ledgers:
            both = json.dumps({"origins": self._origins, "stamps": self._stamps})
            files.replace(self.slot.notes / "ledgers.json", both.encode(), durable=False)
        self._written.clear()
        self._has_new_ledgers = False
        ledger.await_tick(self.slot.notes)

    def links(self) -> list[str]:
        """Returns the wanted links, from the copy's top."""
        return [
            self.from_top(folder + name)
            for folder, origins in self._origins.items()
            for name, origin in origins.items()
            if ledger.kind(origin) == stat.S_IFLNK
        ]

    def from_top(self, path: str) -> str:
        """Returns the path as it is from the copy's top."""
        if path.startswith(self._under):
            return path.removeprefix(self._under)
        return posixpath.relpath(path, self._under)

    def read(self) -> Ledger:
        """Returns the stamps of all that is there now, without build caches."""
        found: Ledger = {}
        for folder, listing in ledger.walk(self.slot.path, lambda folder: True):
            for name in listing.keys() - self._origins.get(folder, {}).keys():
                if folder + name == COPY_NOTES or self._is_cache(folder + name, listing[name]):
                    del listing[name]
            found[folder] = listing
        return found

    def can_write_again(self, path: str, stamp: int) -> bool:
        """Tells whether a file with that stamp is as it came from its origin."""
        return ledger.find(self._stamps, path) == stamp

    def write_again(self, paths: Collection[str]) -> None:
        """Writes wanted files and folders that have been deleted."""
        if any(map(self._matters_to_builds, paths)):
            self._drop_caches(self._caches())
        self._write(sorted(paths))

    def _want(self, path: str, origin: int) -> bool:
        """The first to want a path has it, and nothing is wanted below a file or a link."""
        folder, name = ledger.split(path)
        if not self._want_folder(folder) or name in self._origins[folder]:
            return False
        self._origins[folder][name] = origin
        return True

    def _want_folder(self, folder: str) -> bool:
        if folder not in self._origins and self._want(folder[:-1], ledger.FOLDER):
            self._origins[folder] = {}
        return folder in self._origins

    def _want_clone(self, path: str, source: str) -> None:
        try:
            origin = ledger.stamp(os.lstat(source))
        except OSError:
            return
        if ledger.kind(origin) != stat.S_IFDIR:
            if ledger.kind(origin) in _CLONED_KINDS and self._want(path, origin):
                self._sources[path] = source
            return
        for inner, listing in ledger.walk(source, lambda inner: f"{path}/{inner}" in self._origins):
            folder = f"{path}/{inner}"
            if not self._want_folder(folder):
                return
            self._sources[folder] = f"{source}/{inner}"
            origins = self._origins[folder]
            for name, origin in listing.items():
                kind = ledger.kind(origin)
                if name in origins or kind not in _CLONED_KINDS or (not inner and name in stacks.NOT_CLONED):
                    continue
                origins[name] = origin
                if kind == stat.S_IFDIR:
                    origins[name] = ledger.FOLDER
                    self._origins[f"{folder}{name}/"] = {}

    def _clear(self, origins: Ledger, stamps: Ledger) -> list[str]:
        """Deletes all that the earlier ledgers do not vouch for. Returns the build caches, which stay."""
        caches = []
        for folder, listing in ledger.walk(self.slot.path, self._origins.__contains__):
            wanted, was_wanted, noted = self._origins[folder], origins.get(folder, {}), stamps.get(folder, {})
            self._stamps[folder] = listing
            if listing == noted and wanted == was_wanted:
                continue
            for name, stamp in list(listing.items()):
                if name in wanted and (wanted[name], stamp) == (was_wanted.get(name), noted.get(name)):
                    continue
                path = folder + name
                del listing[name]
                if name not in wanted and self._is_cache(path, stamp):
                    caches.append(path)
                elif path != COPY_NOTES:
                    self._delete(path)
        return caches

    def _missing(self) -> list[str]:
        """Returns what is wanted and not there, parents first."""
        return [
            folder + name
            for folder, wanted in self._origins.items()
            if len(self._stamps.get(folder, ())) < len(wanted)
            for name in wanted.keys() - self._stamps.get(folder, {}).keys()
        ]

    def _outdate_builds(self, origins: Ledger, caches: list[str]) -> None:
        """Sees to it that no tool takes a stale build for a fresh one, though a clone has its source's time.

        A clone may be older than a cached build that was made from the file that it replaces. It may also be a build
        of the user's own code, and newer than the copy's sources.
        """
        if not origins:
            return
        arriving = list(filter(self._matters_to_builds, self._missing()))
        if arriving:
            self._drop_caches(caches)
        if any(ledger.find(origins, path) != ledger.find(self._origins, path) for path in arriving):
            for path in self._tracked:
                folder, name = ledger.split(path)
                if self._stamps.get(folder, {}).pop(name, None):
                    self._delete(path)

    def _delete(self, path: str) -> None:
        disk.remove(self.slot.path / path)
        if os.path.lexists(self.slot.path / path):
            raise OSError(f"{path}, which an earlier command left there, cannot be deleted")

    def _is_cache(self, path: str, stamp: int) -> bool:
        return ledger.kind(stamp) == stat.S_IFDIR and stacks.is_build_cache(self.top, self.from_top(path))

    def _caches(self) -> Iterator[str]:
        for folder, listing in ledger.walk(self.slot.path, self._origins.__contains__):
            unwanted = listing.keys() - self._origins[folder].keys()
            yield from (folder + name for name in unwanted if self._is_cache(folder + name, listing[name]))

    def _matters_to_builds(self, path: str) -> bool:
        if path in self._tracked or f"{path}/" in self._origins:
            return False
        return _PACKAGE_FOLDERS.isdisjoint(path.split("/")) and not litter.is_by_product(path)

    def _drop_caches(self, caches: Iterable[str]) -> None:
        for path in list(caches):
            self._delete(path)
        disk.remove(self.tools / "target")

    def _write(self, paths: list[str]) -> None:
        """A snapshot's file gets the present time, so that no build tool takes an older build for one of it."""
        tracked = []
        for path in paths:
            folder, name = ledger.split(path)
            self._written.add(folder)
            if path in self._tracked:
                tracked.append(self.from_top(path))
            elif self._origins[folder][name] == ledger.FOLDER:
                os.makedirs(f"{self.slot.path}/{path}", exist_ok=True)
            else:
                self._clone(folder, name)
        if tracked:
            checkout = ("-c", "checkout.workers=0", "checkout-index", "--force", "-u", "-z", "--stdin")
            self.objects.run(*checkout, stdin=git.joined(sorted(tracked)), index=self.index, folder=self.top)

    def _clone(self, folder: str, name: str) -> None:
        source = self._sources.get(folder + name) or self._sources[folder] + name
        target = f"{self.slot.path}/{folder}{name}"
        with suppress(FileNotFoundError, PermissionError):  # The user's file is gone by now, or is not theirs to read.
            if ledger.kind(self._origins[folder][name]) == stat.S_IFLNK:
                os.symlink(os.readlink(source), target)
            else:
                disk.clone(source, target)
