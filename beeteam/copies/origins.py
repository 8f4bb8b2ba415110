"""What a slot is to hold, and where each file comes from: a snapshot's entry, or a file of the user's."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable

from beeteam.copies import ledger, stacks
from beeteam.copies.ledger import Ledger
from beeteam.repo.repository import Entry

_CLONED_KINDS = (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR)


class Origins:
    """Paths are from the slot's folder. The first to want a path has it, and nothing is wanted below a file or link."""

    def __init__(self) -> None:
        self.stamps: Ledger = {"": {}}  # of each wanted file's origin
        self.tracked: set[str] = set()
        self.sources: dict[str, str] = {}  # the user's folder for each cloned folder, and file for each single file
        self._mixed = {""}  # folders that are not simply the same as their sources

    def add_folder(self, folder: str) -> bool:
        """Wants a folder with its parents, and returns whether nothing stands in the way."""
        if folder not in self.stamps and self._add(folder[:-1], ledger.FOLDER):
            self.stamps[folder] = {}
        self._mixed.add(folder)
        return folder in self.stamps

    def add_entry(self, path: str, entry: Entry) -> None:
        """Wants a file of the snapshot."""
        if self._add(path, ledger.stamp_of_entry(entry)):
            self.tracked.add(path)

    def add_file(self, path: str, source: str) -> None:
        """Wants a clone of one file or link of the user's, if that is there."""
        try:
            origin = ledger.stamp(os.lstat(source))
        except OSError:
            return
        if ledger.kind(origin) in _CLONED_KINDS and self._add(path, origin):
            self.sources[path] = source

    def add_tree(self, path: str, source: str, listings: Ledger) -> None:
        """Wants a clone of the folder `source`, which `read_tree` has read."""
        if not self.add_folder(f"{path}/"):
            return
        for inner, listing in listings.items():
            folder = f"{path}/{inner}"
            if inner and ledger.find(self.stamps, folder[:-1]) != ledger.FOLDER:
                continue
            self.sources[folder] = f"{source}/{inner}"
            self.stamps[folder] = {**listing, **self.stamps.get(folder, {})}

    def is_whole(self, folder: str) -> bool:
        """Tells whether all in a wanted folder comes from one folder of the user's."""
        return folder in self.sources and folder not in self._mixed

    def source_of(self, path: str) -> str:
        """Returns the user's file or folder of which the path is a clone."""
        folder, name = ledger.split(path)
        return self.sources.get(path) or self.sources[folder] + name

    def links(self) -> Iterable[str]:
        """Yields the path of each wanted link."""
        for folder, origins in self.stamps.items():
            yield from (folder + name for name in ledger.of_kind(origins, stat.S_IFLNK))

    def _add(self, path: str, origin: int) -> bool:
        folder, name = ledger.split(path)
        if not self.add_folder(folder) or name in self.stamps[folder]:
            return False
        self.stamps[folder][name] = origin
        return True


def read_tree(source: str) -> Ledger:
    """Returns the stamps of all that is to be cloned from a folder of the user's, parents first."""
    listings: Ledger = {}
    for folder, listing in ledger.walk(source):
        if not folder:
            for name in listing.keys() & stacks.NOT_CLONED:
                del listing[name]
        listings[folder] = {name: stamp for name, stamp in listing.items() if ledger.kind(stamp) in _CLONED_KINDS}
        listings[folder].update(dict.fromkeys(ledger.of_kind(listing, stat.S_IFDIR), ledger.FOLDER))
    return listings
