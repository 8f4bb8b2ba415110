"""Reads a worker's work from its copy, and leaves out what running programs and tidying with git did there."""

from __future__ import annotations

import filecmp
import functools
import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from beeteam.copies import disk, upgrade, users_work
from beeteam.copies.ignored import lies_in
from beeteam.copies.places import Slot
from beeteam.copies.repositories import Heads
from beeteam.errors import Refusal
from beeteam.repo import git, litter
from beeteam.repo.snapshots import Snapshots

BY_PRODUCT = "a database or a log"
SUITE_OUTPUT = "the unchanged suite or a sweep writes it"
LOCK_FILE = "any cargo command writes it"
USERS_WORK = "the change took back the user's own work"
IGNORED_TWIN = "it repeats an ignored file of the user's"
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Work:
    snapshot: str
    left_out: dict[str, str]  # each changed file that the snapshot has as it was, with the reason


def take(snapshots: Snapshots, copy: Path, include: Collection[str] = (), suite_output: Collection[str] = ()) -> Work:
    """Returns the project's files as the worker left them. All paths are from the project's root.

    `include` names files and folders that count in any case, unless git ignores them. Raises `users_work.Overlap`.
    """
    slot = Slot.around(copy)
    notes = slot.read("copy") if slot else None
    if not slot or not notes or not copy.is_dir():
        raise Refusal(f"The copy in {copy} is gone, so its changes cannot be read. Run the step again.")
    notes = upgrade.with_heads(notes, snapshots)
    top = _top_of(snapshots, copy)
    paths = _touched(snapshots, slot, top, notes["lent"], notes["links"])
    before = notes["snapshot"]
    wanted = {os.path.normpath(path) for path in include}
    outputs = _Outputs(snapshots, before, copy, suite_output, notes["lent"])
    reasons = {path: outputs.reason_for(path) for path in paths if not lies_in(path, wanted)}
    left_out = {path: reason for path, reason in reasons.items() if reason}
    after = snapshots.edited(before, snapshots.objects.read_files(copy, {*paths} - {*left_out}))

    heads = {name: Heads(*pair) for name, pair in notes["heads"].items()}
    judged = [path for path in snapshots.changed(before, after) if path in reasons]
    mended = users_work.restored(snapshots, before, after, top, heads, judged)
    after = snapshots.edited(after, mended)
    still_changed = snapshots.changed(before, after)
    left_out.update({path: USERS_WORK for path in mended if path not in still_changed})
    return Work(after, dict(sorted(left_out.items())))


def put_back(snapshots: Snapshots, before: str, after: str, copy: Path) -> None:
    """Makes the changes from one snapshot to the other in a copy."""
    changes = snapshots.differences(before, after)
    for path in changes:
        if (copy / path).parent.resolve() == (copy / path).parent:
            disk.remove(copy / path)
    written = git.joined(snapshots.prefix + path for path, (_, new) in changes.items() if new)
    with snapshots.objects.scratch() as scratch:
        index = scratch / "index"
        top = _top_of(snapshots, copy)
        snapshots.objects.run("read-tree", after, index=index)
        snapshots.objects.run("checkout-index", "--force", "-z", "--stdin", stdin=written, index=index, folder=top)


def _top_of(snapshots: Snapshots, copy: Path) -> Path:
    return Path(*copy.parts[: len(copy.parts) - snapshots.prefix.count("/")])


def _touched(snapshots: Snapshots, slot: Slot, top: Path, lent: list[str], links: dict[str, str]) -> list[str]:
    """Returns the files that may have changed. The copy's own repository is the worker's, and is not asked."""
    index = slot.notes / "index"
    snapshots.objects.run("update-index", "-q", "--refresh", index=index, folder=top)
    edited = git.split(snapshots.objects.run("diff-files", "-z", "--name-only", index=index, folder=top))
    new = snapshots.untracked(top, f"--exclude-from={slot.notes / 'exclude'}", index=index)
    for nested in [path for path in new if path.endswith("/")]:
        new += [nested + path for path in snapshots.untracked(top / nested)]
    added = set(lent)
    paths = [path for path in new if not lies_in(path, added) and not path.endswith("/")]
    paths += [path for path in edited if not litter.is_cache(path) and not _is_mended_link(top / path, links)]
    return [path.removeprefix(snapshots.prefix) for path in paths if path.startswith(snapshots.prefix)]


def _is_mended_link(path: Path, mended: dict[str, str]) -> bool:
    return path.is_symlink() and mended.get(str(path.parent.resolve() / path.name)) == os.readlink(path)


class _Outputs:
    """Knows the files that programs write merely by running, and backups of the files that a copy was `lent`."""

    def __init__(
        self, snapshots: Snapshots, before: str, copy: Path, suite_output: Collection[str], lent: Collection[str]
    ) -> None:
        self._copy = copy
        self._lent = [top / path for path in lent for top in (snapshots.top, _top_of(snapshots, copy))]
        self._suite_output = set(suite_output)
        self._files = {path.removeprefix(snapshots.prefix) for path in snapshots.objects.files_of(before)}
        # In a folder that the suite makes, its files may have other names each time.
        folders = {os.path.dirname(path) for path in suite_output} - {""}
        self._suite_folders = {name for name in folders if not any(file.startswith(f"{name}/") for file in self._files)}

    def reason_for(self, path: str) -> str | None:
        """Returns why a change to the file is no work of the worker's, or None if it is."""
        if litter.is_by_product(path) or self._is_sqlite(self._copy / path):
            return BY_PRODUCT
        if path in self._suite_output or os.path.dirname(path) in self._suite_folders:
            return SUITE_OUTPUT
        if os.path.basename(path) == "Cargo.lock" and path not in self._files:
            return LOCK_FILE
        if path not in self._files and self._repeats_a_lent_file(self._copy / path):
            return IGNORED_TWIN
        return None

    def _repeats_a_lent_file(self, file: Path) -> bool:
        """A backup such as `.env.bak` may well not be ignored, and would take the user's secrets into the patch."""
        if file.is_symlink() or not file.is_file() or not file.stat().st_size:
            return False
        return any(filecmp.cmp(file, lent, shallow=False) for lent in self._lent_by_size[file.stat().st_size])

    @functools.cached_property
    def _lent_by_size(self) -> defaultdict[int, list[Path]]:
        by_size = defaultdict(list)
        for file in filter(Path.is_file, self._lent):
            by_size[file.stat().st_size].append(file)
        return by_size

    @staticmethod
    def _is_sqlite(file: Path) -> bool:
        if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
            return False
        with open(file, "rb") as opened:
            return opened.read(len(_SQLITE)) == _SQLITE
