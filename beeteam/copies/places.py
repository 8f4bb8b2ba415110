"""Where copies live, who is using each, and which are deleted to keep within the limit on disk.

A place has a folder for each project, and that has numbered slots. A slot holds one copy, and our notes about it.
The engine holds a slot by a lock, which the system frees if the process dies. A worker holds one by a lease, which
lasts until it is given back.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from beeteam.copies import disk
from beeteam.errors import Refusal
from beeteam.names import COPY_NOTES, COPY_OF
from beeteam.store import files

MAX_IDLE_BYTES = 10 * 10**9
MAX_IDLE_DAYS = 14

# A slot serves one kind of holder all its life, so that not even a cache passes from one kind to another.
# "fork" replaces the other two for code that is not trusted, such as a pull request from a fork.
Holder = Literal["engine", "worker", "fork"]


@dataclass(frozen=True)
class Lease:
    run: str  # the run's folder
    project: str  # the root of the project that has the run


@dataclass(frozen=True)
class Slot:
    path: Path

    @staticmethod
    def around(copy: Path) -> Slot | None:
        """Returns the slot in which the path lies."""
        return next((Slot(folder) for folder in copy.parents if (folder / COPY_NOTES).is_dir()), None)

    @property
    def notes(self) -> Path:
        return self.path / COPY_NOTES

    def read(self, name: str) -> Any:
        """Returns the note of that name, or None if it is missing or torn."""
        try:
            return files.read_json(self.notes / f"{name}.json")
        except (OSError, ValueError):
            return None

    def write(self, name: str, value: object) -> None:
        """Stores a note of that name."""
        files.write_json(self.notes / f"{name}.json", value)

    def forget(self, name: str) -> None:
        """Deletes the note of that name."""
        disk.remove(self.notes / f"{name}.json")

    @property
    def lease(self) -> Lease | None:
        """The lease on this slot, unless its run has been deleted."""
        noted = self.read("lease")
        if noted and os.path.exists(noted["run"]):
            return Lease(**noted)
        return None

    def read_for_lessee(self, name: str) -> Any:
        """Returns the note of that name if its `run` still has the lease, and else None."""
        note = self.read(name)
        lease = self.lease
        if note and lease and lease.run == note["run"]:
            return note
        return None

    def give_to(self, lease: Lease) -> None:
        """Leases the slot, so that no one else gets it until it is given back."""
        self.write("lease", asdict(lease))
        files.replace(self.notes / COPY_OF, os.fsencode(lease.project), durable=False)

    def empty(self) -> None:
        """Deletes the copy and the notes. The notes go last, so a crash cannot leave files with no `kind` note."""
        for name in sorted(os.listdir(self.path), key=lambda name: name == COPY_NOTES):
            disk.remove(self.path / name)


def place_for(root: Path, temporary: Path | None = None) -> Path:
    """Returns the folder for all projects' copies: in the sandbox's `temporary` folder, or else the user's cache."""
    if temporary:
        return _place_in(temporary)
    return _cache_place(root)


def _cache_place(root: Path) -> Path:
    """Returns the place in the user's cache folder, or in the temporary one if the first cannot be written."""
    named = os.environ.get("XDG_CACHE_HOME", "")
    for cache in (Path(named), Path.home() / ".cache"):
        place = cache / "bee-team/copies"
        if cache.is_absolute() and not place.resolve().is_relative_to(root.resolve()) and _can_make(place):
            return place.resolve()
    return _place_in(Path(tempfile.gettempdir(), f"bee-team-{os.getuid()}"))


def _place_in(temporary: Path) -> Path:
    return temporary.resolve() / "bee-team-copies"


def _can_make(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return os.access(nearest, os.W_OK)


def home_of(root: Path, place: Path | None = None) -> Path:
    """Returns the folder that holds all copies of the project."""
    root = root.resolve()
    name = re.sub(r"[^A-Za-z0-9_-]", "", root.name)[:24]
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    return (place or place_for(root)) / f"{name}-{digest}"


@contextmanager
def hold(root: Path, kind: Holder, place: Path) -> Iterator[Slot]:
    """Holds the project's first free slot of that kind, or a new one, for the length of the block."""
    home = home_of(root, place)
    _make_private(home.parent)
    with ExitStack() as locks:
        with files.Lock(home.parent):  # No one else looks at a slot meanwhile, so none seems busy for that reason.
            slot = _choose(home, kind, locks)
            if kind == "fork" or slot.read("kind") != kind:
                slot.empty()
                slot.write("kind", kind)
            slot.forget("lease")
            slot.forget("size")
            files.replace(slot.notes / COPY_OF, os.fsencode(root), durable=False)
        yield slot


def _choose(home: Path, kind: Holder, locks: ExitStack) -> Slot:
    for slot in _slots(home):
        if slot.read("kind") == kind and _take(slot, locks):
            return slot
    for number in itertools.count(1):
        slot = Slot(home / str(number))
        slot.path.mkdir(parents=True, exist_ok=True)
        if not slot.read("kind") and _take(slot, locks):
            break
    return slot


def _take(slot: Slot, locks: ExitStack) -> bool:
    """Locks the slot until `locks` is closed, unless a process or a lease has it."""
    with ExitStack() as trying:
        try:
            descriptor = os.open(slot.path, os.O_RDONLY)
            trying.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError):
            return False
        if slot.lease:
            return False
        locks.push(trying.pop_all())
        return True


def _make_private(place: Path) -> None:
    """Copies hold the user's code and secrets, and what lies in them is run."""
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    if place.lstat().st_uid != os.getuid() or place.parent.lstat().st_uid not in (0, os.getuid()):
        raise Refusal(f"{place} belongs to another user, so no copy is made there. Set XDG_CACHE_HOME to your own.")
    place.chmod(0o700)


def _slots(home: Path) -> list[Slot]:
    numbered = [path for path in home.glob("*") if path.name.isdecimal()]
    return [Slot(path) for path in sorted(numbered, key=lambda path: int(path.name))]


def leases(home: Path) -> dict[Slot, Lease]:
    """Returns the leases on a project's slots."""
    by_slot = {slot: slot.lease for slot in _slots(home)}
    return {slot: lease for slot, lease in by_slot.items() if lease}


def give_back(slot: Slot) -> None:
    """Ends the lease. The copy stays for the next worker, unless a fork's code was in it."""
    if slot.read("kind") == "fork":
        slot.empty()
    slot.forget("lease")


def trim(place: Path, max_bytes: int = MAX_IDLE_BYTES, home: Path | None = None) -> int:
    """Deletes idle copies until they are within the limits, the longest unused first. Returns the bytes freed.

    Those of all projects in the place count together, unless `home` names one project's.
    """
    if not place.is_dir() or place.lstat().st_uid != os.getuid():
        return 0
    homes = [home] if home else list(place.iterdir())
    slots = [slot for folder in homes for slot in _slots(folder)]
    kept = freed = 0
    for slot in sorted(slots, key=_last_use, reverse=True):
        with ExitStack() as locks:
            with files.Lock(place):
                if not _take(slot, locks):
                    continue
            size = _size(slot)
            if _is_worth_keeping(slot) and kept + size <= max_bytes:
                kept += size
                continue
            slot.empty()
            freed += size
            with files.Lock(place), suppress(OSError):
                slot.path.rmdir()
                slot.path.parent.rmdir()
    return freed


def _last_use(slot: Slot) -> float:
    try:
        return (slot.notes / COPY_OF).stat().st_mtime
    except OSError:
        return 0


def _size(slot: Slot) -> int:
    """Returns the slot's bytes, which are measured once after each use."""
    if slot.read("size") is None:
        slot.write("size", disk.size(slot.path))
    return int(slot.read("size"))


def _is_worth_keeping(slot: Slot) -> bool:
    if slot.read("kind") == "fork" or time.time() - _last_use(slot) > MAX_IDLE_DAYS * 24 * 3600:
        return False
    return os.path.isdir((slot.notes / COPY_OF).read_bytes())
