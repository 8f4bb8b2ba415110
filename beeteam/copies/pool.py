"""Disposable copies of a project, in which its commands work and cannot disturb the user.

A place is a folder that holds one copy, under the name of the project's repository, and our notes about it.
"""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from beeteam.copies import ledger
from beeteam.copies import stacks as sharing
from beeteam.copies.stacks.mirror import Mirror
from beeteam.errors import Refusal
from beeteam.repo import git, history, litter
from beeteam.repo.project import COPIES
from beeteam.repo.repository import LINK, Entry, Repository
from beeteam.repo.snapshots import Snapshots
from beeteam.store import files

_NOTES = ".bee-copy"
_TEMPORARY = "bee-copy-"
_IN_USE = ".bee-in-use"


@dataclass(frozen=True)
class Copy:
    path: Path  # stands for the project's root
    env: dict[str, str] = field(default_factory=dict)  # variables that make the copy's code what runs
    shared: list[str] = field(default_factory=list)  # relative to `path`; they lead to the user's own files
    problem: str = ""  # why nothing can be proved here
    unset: list[str] = field(default_factory=list)  # inherited variables that a command here must not get


@dataclass(frozen=True)
class Needs:
    """What a copy must have besides the snapshot's files and the dependency folders."""

    share: Sequence[str] = ()  # paths and glob patterns that lead to the user's own files
    include: Sequence[str] = ()  # gitignore patterns of ignored files, of which the copy gets duplicates
    is_trusted: bool = True  # A fork's code is not, and gets no ignored file.
    is_built: bool = False  # A set-up command will run in the copy.


@dataclass(frozen=True)
class Mark:
    """The state of a copy at one moment."""

    copy: Copy
    ledger: ledger.Ledger


class Ignored(NamedTuple):
    path: str  # from the project's root
    size: int  # in bytes


class Pool:
    """The copies of one project. They live under `place`, which by default is the user's cache folder."""

    def __init__(self, snapshots: Snapshots, needs: Needs, place: Path | None = None) -> None:
        self.snapshots, self.needs, self.place = snapshots, needs, place

    @contextmanager
    def borrow(self, snapshot: str) -> Iterator[Copy]:
        """Gives the engine a clean copy at the snapshot, for the length of the block."""
        with temporary_place(self.place) as place:
            needs = self.needs
            copy = _fill(self.snapshots, snapshot, place, needs.share, setup=needs.is_built, for_worker=False)
            yield replace(copy, env={**copy.env, "BEE_COPY": "1"})

    def mark(self, copy: Copy) -> Mark:
        """Notes the state of a borrowed copy."""
        return Mark(copy, ledger.read(copy.path, [".git"]))

    def written_since(self, mark: Mark) -> list[str]:
        """Returns the project's paths of the files that were added or changed since the mark."""
        now = self.mark(mark.copy).ledger
        return sorted(path for path, time in now.items() if time and time != mark.ledger.get(path))

    def restore(self, mark: Mark) -> bool:
        """Brings the copy back to the marked state, and returns whether it could."""
        return self.mark(mark.copy) == mark

    def lacking(self) -> list[Ignored]:
        """Returns the topmost ignored files and folders of the project that copies do not get."""
        return []


def worker_place(root: Path, run: str, name: str) -> Path:
    """A place inside the project, since a worker would have to ask for each write anywhere else."""
    return _inside(root) / run / re.sub(r"^\.|[^\w.-]", lambda found: f"_{ord(found[0]):x}", name)


def make(snapshots: Snapshots, snapshot: str, place: Path, share: Iterable[str] = (), *, setup: bool = False) -> Copy:
    """Replaces any copy at the place. `setup` says that the caller will run the project's set-up command in it."""
    remove(place)
    if _inside(snapshots.root) in place.resolve().parents:
        _hide(snapshots.root)
    return _fill(snapshots, snapshot, place.resolve(), share, setup=setup, for_worker=True)


@contextmanager
def disposable(
    snapshots: Snapshots, snapshot: str, share: Iterable[str] = (), *, setup: bool = False, inside: bool = False
) -> Iterator[Copy]:
    """A copy for the engine. It lies in the temporary folder, or `inside` the project, where a sandbox may write."""
    with temporary_place(_hide(snapshots.root) if inside else None) as place:
        yield _fill(snapshots, snapshot, place, share, setup=setup, for_worker=False)


def take(snapshots: Snapshots, place: Path) -> str:
    """A snapshot of the project's files in the copy. The copy's own repository is the worker's, and is not asked."""
    notes, top = files.read_json(place / _NOTES / "copy.json"), place / snapshots.top.name
    root, index = top / snapshots.prefix, place / _NOTES / "index"
    if not notes or not root.is_dir():
        raise Refusal(f"The copy in {place} is gone, so its changes cannot be read. Run the step again.")
    edited = git.split(snapshots.objects.run("diff-files", "-z", "--name-only", index=index, folder=top))
    new = snapshots.untracked(top, f"--exclude-from={place / _NOTES / 'exclude'}", index=index)
    for nested in [path for path in new if path.endswith("/")]:
        new += [nested + path for path in snapshots.untracked(top / nested)]
    lent = tuple(f"{path}/" for path in notes["lent"])
    paths = [path for path in new if not f"{path}/".startswith(lent) and not path.endswith("/")]
    paths = [path for path in paths if os.path.basename(path) != "Cargo.lock"]  # Any cargo command writes one.
    paths += [path for path in edited if not litter.is_cache(path) and not _links_to(top / path, notes["links"])]
    own = [path.removeprefix(snapshots.prefix) for path in paths if path.startswith(snapshots.prefix)]
    return snapshots.edited(notes["snapshot"], snapshots.objects.read_files(root, own))


def remove(place: Path) -> None:
    """Deletes a place. Links are not followed, so what is shared stays."""
    shutil.rmtree(place, ignore_errors=True)
    if place.exists():  # Tests and package caches leave folders that may not be written.
        for folder, names, _ in os.walk(place):
            for path in (os.path.join(folder, name) for name in names):
                if not os.path.islink(path):
                    with suppress(OSError):
                        os.chmod(path, stat.S_IRWXU)
        shutil.rmtree(place, ignore_errors=True)


def sweep(root: Path, open_runs: Collection[str]) -> None:
    """Deletes the copies of runs that are not open, and the temporary ones whose process has died."""
    for folder in _inside(root).glob("*/"):
        if folder.is_dir() and folder.name not in open_runs and not folder.name.startswith(_TEMPORARY):
            remove(folder)
    for parent in (_inside(root), Path(tempfile.gettempdir())):
        for place in parent.glob(f"{_TEMPORARY}*"):
            with suppress(OSError), open(place / _IN_USE, "rb") as mark:
                fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if place.lstat().st_uid == os.getuid():
                    remove(place)


@contextmanager
def temporary_place(parent: Path | None = None) -> Iterator[Path]:
    """A folder that lasts as long as the block. If the process dies first, `sweep` finds it by its free lock."""
    place = Path(tempfile.mkdtemp(prefix=_TEMPORARY, dir=parent)).resolve()
    with open(place / f"{_IN_USE}.new", "wb") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        os.rename(mark.name, place / _IN_USE)
        try:
            yield place
        finally:
            remove(place)


def _inside(root: Path) -> Path:
    return root.resolve() / COPIES


def _hide(root: Path) -> Path:
    """Keeps git, tools that read .gitignore, and a pytest that enters hidden folders out of the copies."""
    folder = _inside(root)
    for path, content in ((folder.parent / ".gitignore", b"*\n"), (folder / "pyvenv.cfg", b"")):
        if not path.exists():
            files.replace(path, content, durable=False)
    return folder


def _fill(
    snapshots: Snapshots, snapshot: str, place: Path, share: Iterable[str], *, setup: bool, for_worker: bool
) -> Copy:
    top, notes = place / snapshots.top.name, place / _NOTES
    root = top / snapshots.prefix
    try:
        notes.mkdir(parents=True)
        top.mkdir()
        checkout = ("-c", "checkout.workers=0", "read-tree", "--reset", "-u", snapshot)
        with ThreadPoolExecutor() as pool:  # In a large project, each of these takes a while.
            writing = pool.submit(snapshots.objects.run, *checkout, index=notes / "index", folder=top)
            entries = snapshots.objects.files_of(snapshot)
            _add_history(snapshots, snapshot, top, entries)
            writing.result()
            root.mkdir(parents=True, exist_ok=True)
            indexing = pool.submit(history.fill_index, top, snapshots.repository, notes / "index")
            _add_nested_history(snapshots, top)
            mirror = Mirror(snapshots.top, top, notes)
            links = mirror.mend_links(path for path, entry in entries.items() if entry.mode == LINK)
            lent = sharing.lend(mirror, snapshots.prefix, entries, share, setup=setup, for_worker=for_worker)
            indexing.result()
        _exclude(snapshots, top, notes, lent.paths)
        files.write_json(notes / "copy.json", {"snapshot": snapshot, "lent": lent.paths, "links": links})
    except OSError as error:
        remove(place)
        raise Refusal(f"The project could not be copied to {place}: {error}") from error
    return Copy(root, lent.env, [os.path.relpath(top / path, root) for path in lent.shared], lent.problem)


def _add_history(snapshots: Snapshots, snapshot: str, top: Path, entries: dict[str, Entry]) -> None:
    if snapshots.repository:
        history.lend(snapshots.repository, top, snapshots.head(snapshot))
    else:
        snapshots.objects.keep([entry.blob for entry in entries.values()])
        history.invent(top, snapshots.objects.path / "objects", snapshot)


def _add_nested_history(snapshots: Snapshots, top: Path) -> None:
    for name in snapshots.objects.nested():
        is_folder = (top / name).is_dir() and (top / name).resolve() == top / name
        if is_folder and (source := Repository.at(snapshots.top / name)):
            history.lend(source, top / name)
            history.fill_index(top / name, source)


def _exclude(snapshots: Snapshots, top: Path, notes: Path, lent: list[str]) -> None:
    """Git in the copy, and `take`, ignore what the user's git ignores and what the copy was lent."""
    patterns = [*litter.NAMES, *("/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path).replace("\n", "?") for path in lent)]
    if snapshots.repository and not (top / ".gitignore").exists() and ".gitignore" in snapshots.repository.left_out():
        patterns.insert(0, git.line(snapshots.top, "cat-file", "blob", ":.gitignore"))  # A sparse checkout obeys it.
    with open(top / ".git/info/exclude", "ab") as exclude:
        exclude.write(os.fsencode("".join(f"\n{pattern}" for pattern in patterns) + "\n"))
    personal = snapshots.top / git.line(snapshots.top, "config", "--path", "core.excludesFile")
    more = personal.read_bytes() if personal.is_file() else b""
    (notes / "exclude").write_bytes(more + b"\n" + (top / ".git/info/exclude").read_bytes())


def _links_to(path: Path, mended: dict[str, str]) -> bool:
    return path.is_symlink() and mended.get(str(path.parent.resolve() / path.name)) == os.readlink(path)
