"""Hands out copies of a project, in which its commands work and cannot disturb the user, and takes them back."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.copies import disk, ignored, ledger, places, repositories, stacks
from beeteam.copies.contents import Contents
from beeteam.copies.ignored import Ignored as Ignored
from beeteam.copies.places import Lease, Slot
from beeteam.copies.stacks.mirror import Mirror
from beeteam.errors import Refusal
from beeteam.repo import litter
from beeteam.repo.repository import LINK, Entry
from beeteam.repo.snapshots import Snapshots


@dataclass(frozen=True)
class Copy:
    path: Path  # stands for the project's root
    env: dict[str, str] = field(default_factory=dict)  # variables that make the copy's code what runs
    shared: list[str] = field(default_factory=list)  # relative to `path`; they lead to the user's own files
    problem: str = ""  # why nothing can be proved here, if that is so


@dataclass(frozen=True)
class Needs:
    """What a copy must have besides the snapshot's files and the dependency folders."""

    share: Sequence[str] = ()  # paths and glob patterns that lead to the user's own files
    include: Sequence[str] = ()  # gitignore patterns of ignored files, of which the copy gets duplicates
    is_trusted: bool = True  # A fork's code is not, and gets no ignored file.
    is_built: bool = False  # A set-up command will run in the copy.


@dataclass
class Mark:
    """The state of a borrowed copy at one moment."""

    copy: Copy
    stamps: ledger.Ledger


class Pool:
    """The copies of one project. They live under `place`, which by default is in the user's cache folder."""

    def __init__(self, snapshots: Snapshots, needs: Needs, place: Path | None = None) -> None:
        self.snapshots = snapshots
        self.needs = needs
        self.place = places.place_for(snapshots.root, place)
        self._borrowed: dict[Path, _Making] = {}

    @contextmanager
    def borrow(self, snapshot: str) -> Iterator[Copy]:
        """Gives the engine a clean copy at the snapshot, for the length of the block."""
        with self._hold("engine") as slot:
            making = _Making(self, slot, snapshot, for_worker=False)
            copy = making.make()
            self._borrowed[copy.path] = making
            try:
                yield copy
            finally:
                del self._borrowed[copy.path]
                places.give_back(slot)

    def lease(self, snapshot: str, lease: Lease) -> Copy:
        """Gives a worker a clean copy at the snapshot, which no one else gets until `places.give_back` is called."""
        with self._hold("worker") as slot:
            copy = _Making(self, slot, snapshot, for_worker=True).make()
            slot.give_to(lease)
            return copy

    def renew(self, snapshot: str, slot: Slot) -> Copy:
        """Makes a leased copy anew where it is, with what this pool's needs ask for."""
        return _Making(self, slot, snapshot, for_worker=True).make()

    def mark(self, copy: Copy) -> Mark:
        """Notes the state of a copy that this pool has lent to the engine."""
        contents = self._borrowed[copy.path].contents
        stamps = contents.read()
        ledger.next_tick(contents.slot.notes)
        return Mark(copy, stamps)

    def written_since(self, mark: Mark) -> list[str]:
        """Returns the project's paths of the files that were added or changed since the mark, without litter."""
        making = self._borrowed[mark.copy.path]
        prefix = self.snapshots.prefix
        changes = ledger.differences(mark.stamps, making.contents.read())
        paths = [making.contents.from_top(path) for path, _, new in changes if new and ledger.kind(new) != stat.S_IFDIR]
        paths = [path for path in paths if path.startswith(prefix) and not path.startswith("../")]
        paths = [path for path in paths if {".git", *litter.NAMES}.isdisjoint(path.split("/"))]
        # A formatter or a generator may have written a file's own bytes again.
        now = self.snapshots.objects.read_files(making.contents.top, making.entries.keys() & paths)
        written = (path for path in paths if path not in now or now[path] != making.entries[path])
        return sorted(path.removeprefix(prefix) for path in written if not litter.is_cache(path))

    def restore(self, mark: Mark) -> bool:
        """Brings the copy back to the marked state, and returns whether it could.

        It cannot if a file that was built before the mark has changed since. Build caches stay as they are.
        """
        making = self._borrowed[mark.copy.path]
        changes = list(ledger.differences(mark.stamps, making.contents.read()))
        if changes:
            if not making.undo(changes):
                return False
            mark.stamps = self.mark(mark.copy).stamps
        return True

    def lacking(self, snapshot: str) -> list[Ignored]:
        """Returns the project's topmost ignored files and folders that a copy of the snapshot lacks, without caches."""
        wanted = _needs_of_stacks(self, self.snapshots.objects.files_of(snapshot))
        provided = {*wanted.cloned, *wanted.shared}
        return ignored.lacking(self.snapshots, {*provided, *_included(self, provided)})

    @contextmanager
    def _hold(self, kind: places.Holder) -> Iterator[Slot]:
        if not self.needs.is_trusted:
            kind = "fork"
        with places.hold(self.snapshots.root, kind, self.place) as slot:
            yield slot


class _Making:
    """Makes one copy in a slot that is held."""

    def __init__(self, pool: Pool, slot: Slot, snapshot: str, *, for_worker: bool) -> None:
        self._snapshots = pool.snapshots
        self._slot = slot
        self._snapshot = snapshot
        self._is_built = pool.needs.is_built
        self._for_worker = for_worker
        self._tree = pool.snapshots.with_large_files(snapshot)
        self.entries = pool.snapshots.objects.files_of(self._tree)
        self._wanted = _needs_of_stacks(pool, self.entries)
        self._included = _included(pool, {*self._wanted.cloned, *self._wanted.shared, *self.entries})
        top = slot.path.joinpath(*pool.snapshots.top.parts[1:][-self._wanted.depth :])
        self.contents = Contents(slot, top, pool.snapshots.objects)

    def make(self) -> Copy:
        top = self.contents.top
        root = top / self._snapshots.prefix
        cloned = {**{path: self._snapshots.top / path for path in self._included}, **self._wanted.cloned}
        try:
            self.contents.bring_to(self._tree, self.entries, cloned)
            root.mkdir(parents=True, exist_ok=True)
            settled = self._settle()
            self._add_repositories(settled)
        except OSError as error:
            self._slot.empty()
            raise Refusal(f"The project could not be copied to {self._slot.path}: {error}") from error
        shared = [os.path.relpath(top / path, root) for path in settled.shared]
        return Copy(root, {**settled.env, "BEE_COPY": self._slot.path.name}, shared, settled.problem)

    def undo(self, changes: list[tuple[str, int | None, int | None]]) -> bool:
        """Takes back changes to stamps, unless one is to a file that only a command could make again."""
        # The copy's repositories are made anew, but a dependency may come with a `.git` folder of its own.
        in_files = [
            (path, old, new)
            for path, old, new in changes
            if ".git" not in path.split("/") or self._is_wanted(path, old)
        ]
        lost = [(path, old) for path, old, _ in in_files if old]
        if not all(self.contents.can_write_again(path, old) for path, old in lost):
            return False
        if any(old and new and ledger.kind(old) == ledger.kind(new) == stat.S_IFDIR for _, old, new in in_files):
            return False  # A folder's mode has changed.
        for path, _, new in sorted(changes, reverse=True):
            if new:
                disk.remove(self._slot.path / path)
        self.contents.write_again([path for path, _ in lost])
        if lost or len(in_files) < len(changes):
            self._add_repositories(self._settle())
        return True

    def _is_wanted(self, path: str, stamp: int | None) -> bool:
        return stamp is not None and self.contents.can_write_again(path, stamp)

    def _settle(self) -> stacks.Settled:
        mirror = Mirror(self._snapshots.top, self.contents.top, self.contents.tools)
        links = self.contents.links()
        settled = stacks.settle(mirror, self._wanted, links, setup=self._is_built, for_worker=self._for_worker)
        mirror.relocate_included(self.contents.unsealed(self._included))
        self.contents.seal()
        return settled

    def _add_repositories(self, settled: stacks.Settled) -> None:
        """Adds the repositories, and notes all that is needed to tell later what was done in the copy."""
        top = self.contents.top
        added = [*settled.added, *self._included]
        targets = {path: os.readlink(top / path) for path in _links(self.entries) if (top / path).is_symlink()}
        mended = {path: target for path, target in targets.items() if os.path.isabs(target)}
        heads = repositories.add(self._snapshots, self._snapshot, self.entries, top, self.contents.index, mended)
        (self._slot.notes / "exclude").write_bytes(repositories.exclude(self._snapshots, top, heads, added))
        links = {str(top / path): target for path, target in mended.items()}
        self._slot.write("copy", {"snapshot": self._snapshot, "lent": added, "links": links, "heads": heads})


def _links(entries: Mapping[str, Entry]) -> list[str]:
    return [path for path, entry in entries.items() if entry.mode == LINK]


def _needs_of_stacks(pool: Pool, entries: Mapping[str, Entry]) -> stacks.Needs:
    return stacks.needs(pool.snapshots.top, pool.snapshots.prefix, entries, _links(entries), pool.needs.share)


def _included(pool: Pool, provided: Collection[str]) -> list[str]:
    if not pool.needs.is_trusted:
        return []
    return ignored.included(pool.snapshots, pool.needs.include, provided)
