"""Puts a patch into the user's working tree."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.guard.paths import folded
from beeteam.repo.repository import LINK, PROGRAM, Entry
from beeteam.repo.snapshots import Conflict, Snapshots
from beeteam.store import files
from beeteam.text import listed

_STAGING = ".bee-apply-"


class AlreadyApplied(Refusal):
    """The user already has every change of the patch."""


def apply(snapshots: Snapshots, base: str, patched: str) -> list[str]:
    """Makes the changes from `base` to `patched` in the working tree, all or none. Returns the files changed."""
    with files.Lock(snapshots.objects.path / "info"):
        wanted = snapshots.differences(base, patched)
        now = snapshots.edited(base, _read(snapshots, wanted))
        try:
            merged = snapshots.merge(base, now, patched)
            changes = {path: new for path, (_, new) in snapshots.differences(now, merged).items()}
            blocked = [path for path in changes if changes[path] and _is_blocked(snapshots.root, path, changes)]
            if blocked:
                raise Conflict(blocked)
        except Conflict as conflict:
            raise Conflict(
                conflict.paths,
                f"The patch conflicts with changes made since in {listed(conflict.paths)}, so nothing was changed. "
                "Undo those changes and apply it again, or start a new run.",
            ) from None
        if wanted and not changes:
            raise AlreadyApplied("The patch is already applied, so nothing was changed.")
        try:
            _write(snapshots, changes)
        except OSError as error:
            raise Refusal(f"The patch could not be written, so nothing was changed: {error}") from error
    return sorted(changes)


def leftovers(root: Path) -> list[Path]:
    """Returns the folders in which a killed `apply` had prepared its files."""
    return list(root.glob(f"{_STAGING}*"))


def _read(snapshots: Snapshots, paths: Collection[str]) -> dict[str, Entry | None]:
    """Reads those files of the working tree.

    A disk that ignores letter case shows one file under both names of a rename from `a` to `A`. Only one counts.
    """
    entries = dict(snapshots.objects.read_files(snapshots.root, paths))
    spellings = Counter(map(folded, paths))
    for path in paths:
        if entries.get(path) and spellings[folded(path)] > 1 and not _is_spelled_so(snapshots.root, path):
            entries[path] = None
    return entries


def _folders_of(path: str) -> list[Path]:
    """Returns the folders above a relative path, the innermost first."""
    return list(Path(path).parents)[:-1]


def _is_spelled_so(root: Path, path: str) -> bool:
    return all(part.name in os.listdir(root / part.parent) for part in (Path(path), *_folders_of(path)))


def _is_blocked(root: Path, path: str, changes: Mapping[str, Entry | None]) -> bool:
    """Tells whether something that the patch does not delete stands where the file, or a folder of it, must go."""
    for parent in reversed(_folders_of(path)):
        if (root / parent).is_symlink() or (root / parent).is_file():
            return str(parent) not in changes
    if (root / path).is_symlink() or not (root / path).is_dir():
        return False
    contents = (file for file in (root / path).rglob("*") if file.is_symlink() or not file.is_dir())
    return any(str(file.relative_to(root)) not in changes for file in contents)


def _write(snapshots: Snapshots, changes: Mapping[str, Entry | None]) -> None:
    """Prepares every file first, then only renames. If one rename fails, the earlier ones are undone."""
    root = snapshots.root
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=root) as folder, ExitStack() as undo:
        prepared = {path: Path(folder, f"new-{number}") for number, path in enumerate(changes) if changes[path]}
        for path, entry in changes.items():
            if entry:
                _prepare(prepared[path], entry, snapshots.objects.read(entry.blob), root / path)
        # Deletions come first, since a new name may be an old one in other letters, and files before their folder.
        for number, path in enumerate(sorted(changes, key=lambda path: (not changes[path], path), reverse=True)):
            target = root / path
            old = Path(folder, f"old-{number}")
            if path in prepared and target.is_file():  # One rename replaces it, so that no crash leaves it missing.
                shutil.copy2(target, old, follow_symlinks=False)
                os.rename(prepared.pop(path), target)
                undo.callback(os.rename, old, target)
            elif os.path.lexists(target):
                _move(target, old, undo)
        for path, file in prepared.items():
            _make_folders(root / path, undo)
            _move(file, root / path, undo)
        undo.pop_all()
    for path, entry in changes.items():
        if not entry:
            _remove_empty_folders(root, path)


def _make_folders(file: Path, undo: ExitStack) -> None:
    for parent in reversed(file.parents):
        if not parent.exists():
            parent.mkdir()
            undo.callback(parent.rmdir)


def _remove_empty_folders(root: Path, path: str) -> None:
    with suppress(OSError):  # The first folder that is not empty ends it.
        for parent in _folders_of(path):
            (root / parent).rmdir()


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    os.rename(source, target)
    undo.callback(os.rename, target, source)


def _prepare(file: Path, entry: Entry, content: bytes, replaced: Path) -> None:
    if entry.mode == LINK:
        file.symlink_to(os.fsdecode(content))
        return
    file.write_bytes(content)
    if replaced.is_file() and not replaced.is_symlink():
        shutil.copymode(replaced, file)
    mode = file.stat().st_mode
    is_executable = bool(mode & 0o100)
    if entry.mode == PROGRAM and not is_executable:
        file.chmod(mode | (mode & 0o444) >> 2)  # Whoever may read it may run it.
    elif entry.mode != PROGRAM and is_executable:
        file.chmod(mode & ~0o111)
