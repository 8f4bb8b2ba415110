"""Hands a patch to the user: into the working tree, or as commits on a new branch."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.history import NOBODY
from beeteam.repo.merging import merge_trees
from beeteam.repo.objects import index_rows
from beeteam.repo.repository import LINK, PROGRAM, QUIETLY, Entry, Repository
from beeteam.repo.snapshots import Conflict, Snapshots
from beeteam.repo.wording import listed
from beeteam.store import files


class AlreadyApplied(Refusal):
    pass


def apply(snapshots: Snapshots, base: str, patched: str) -> list[str]:
    """Makes the changes from `base` to `patched` in the working tree, all or none. Returns the files changed."""
    with files.Lock(snapshots.objects.path / "info"):
        wanted = snapshots.differences(base, patched)
        now = snapshots.edited(base, snapshots.objects.read_files(snapshots.root, wanted))
        try:
            merged = snapshots.merge(base, now, patched)
            changes = {path: new for path, (_, new) in snapshots.differences(now, merged).items()}
            if blocked := [path for path in changes if changes[path] and _is_blocked(snapshots.root, path, changes)]:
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


def _is_blocked(root: Path, path: str, changes: Mapping[str, Entry | None]) -> bool:
    """Whether something that the patch does not delete stands where the file, or a folder of it, must go."""
    for parent in reversed(list(Path(path).parents)[:-1]):
        if (root / parent).is_symlink() or (root / parent).is_file():
            return str(parent) not in changes
    if (root / path).is_symlink() or not (root / path).is_dir():
        return False
    held = (file for file in (root / path).rglob("*") if file.is_symlink() or not file.is_dir())
    return any(str(file.relative_to(root)) not in changes for file in held)


def _write(snapshots: Snapshots, changes: Mapping[str, Entry | None]) -> None:
    """Prepares every file first, then only renames. If one rename fails, the earlier ones are undone."""
    root = snapshots.root
    with tempfile.TemporaryDirectory(prefix=".bee-apply-", dir=root) as folder, ExitStack() as undo:
        prepared = {path: Path(folder, f"new-{number}") for number, path in enumerate(changes) if changes[path]}
        for path, entry in changes.items():
            if entry:
                _prepare(prepared[path], entry, snapshots.objects.read(entry.blob), root / path)
        for number, path in enumerate(sorted(changes, reverse=True)):  # a folder's files before the folder
            target, old = root / path, Path(folder, f"old-{number}")
            if path in prepared and target.is_file():  # One rename replaces it, so that no crash leaves it missing.
                shutil.copy2(target, old, follow_symlinks=False)
                os.rename(prepared.pop(path), target)
                undo.callback(os.rename, old, target)
            elif os.path.lexists(target):
                _move(target, old, undo)
        for path, file in prepared.items():
            for parent in reversed((root / path).parents):
                if not parent.exists():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            _move(file, root / path, undo)
        undo.pop_all()
    for path in (path for path, entry in changes.items() if not entry):
        with suppress(OSError):  # The first folder that is not empty ends it.
            for parent in list(Path(path).parents)[:-1]:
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
    if bool(mode & 0o100) != (entry.mode == PROGRAM):
        file.chmod(mode | (mode & 0o444) >> 2 if entry.mode == PROGRAM else mode & ~0o111)


def commit(snapshots: Snapshots, branch: str, commits: Sequence[tuple[str, str, str]]) -> str:
    """Makes a new branch off HEAD with a commit for each (before, after, message), and returns the last one's id.

    The working tree, the index and HEAD stay as they are, and the user's uncommitted work stays out of the commits.
    """
    top = snapshots.top
    if not snapshots.repository:
        raise Refusal(f"{snapshots.root} is not in a git repository, so nothing can be committed. Use: bee-team apply")
    if git.line(top, "check-ref-format", "--branch", branch) != branch or not branch:
        raise Refusal(f'"{branch}" cannot be the name of a branch. Choose another.')
    if git.commit_id(top, f"refs/heads/{branch}"):
        raise Refusal(f'There is already a branch "{branch}". Delete it, or choose another name.')
    head = tip = snapshots.repository.head()
    identity = () if git.git(top, "var", "GIT_COMMITTER_IDENT") and git.git(top, "var", "GIT_AUTHOR_IDENT") else NOBODY
    for before, after, message in commits:
        if entries := _without_uncommitted(snapshots, snapshots.repository, tip, before, after):
            tree = _committed_tree(snapshots, tip, entries, id_length=len(before))
            text = message.replace("\0", "").strip().encode("utf-8", "replace") + b"\n"
            parents = ("-p", tip) if tip else ()
            tip = git.run(top, *identity, "commit-tree", *parents, tree, stdin=text).decode().strip()
    if tip == head:
        raise AlreadyApplied("The last commit already has these changes, so no branch was made.")
    git.run(top, *identity, "update-ref", "-m", "bee-team: created", f"refs/heads/{branch}", tip, "")
    return tip


def _without_uncommitted(
    snapshots: Snapshots, repository: Repository, parent: str, before: str, after: str
) -> dict[str, Entry | None]:
    """The entries that make the change from `before` to `after`, and no other, in the parent commit."""
    changes = {snapshots.prefix + path: pair for path, pair in snapshots.differences(before, after).items()}
    nested = tuple(snapshots.objects.nested())
    if inner := [path for path in changes if path.startswith(nested)]:
        raise Refusal(
            f"The patch changes {listed(inner)} in a submodule or a nested repository, which a commit of this "
            "repository cannot hold. Use bee-team apply, and commit there."
        )
    has, filtered = repository.files_of(parent) if parent else {}, repository.filtered(changes)

    def as_added(path: str, entry: Entry | None) -> Entry | None:
        """The file as `git add` would store it, which leaves CRLF in a file that was committed with it."""
        if not entry or entry.mode == LINK:
            return entry
        if path in has and path not in filtered and b"\r\n" in snapshots.objects.read(has[path].blob):
            return entry
        return Entry(entry.mode, _store(snapshots, entry, f"--path={path}"))

    theirs = {path: (as_added(path, old), as_added(path, new)) for path, (old, new) in changes.items()}
    ours = {path: (old, has.get(path)) for path, (old, _) in theirs.items() if has.get(path) != old}
    folders, below = {str(f) for path in changes for f in Path(path).parents}, tuple(f"{path}/" for path in changes)
    ours.update({p: (None, has[p]) for p in has.keys() - changes.keys() if p in folders or p.startswith(below)})
    try:
        merged = merge_trees(snapshots.objects, ours, theirs)
    except Conflict as conflict:
        paths = [path.removeprefix(snapshots.prefix) for path in conflict.paths]
        raise Conflict(
            paths,
            f"The patch rests on work in {listed(paths)} that is uncommitted, or that the last commit no longer has, "
            "so no branch was made. Commit that work first, or use: bee-team apply",
        ) from None
    return {path: entry for path, entry in merged.items() if entry != has.get(path)}


def _store(snapshots: Snapshots, entry: Entry, filters: str) -> str:
    """Writes a file's content into the user's repository."""
    content = snapshots.objects.read(entry.blob)
    storing = ("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", filters)
    return git.run(snapshots.top, *storing, stdin=content).decode().strip()


def _committed_tree(snapshots: Snapshots, parent: str, entries: Mapping[str, Entry | None], id_length: int) -> str:
    for entry in filter(None, entries.values()):
        _store(snapshots, entry, "--no-filters")
    with snapshots.objects.scratch() as scratch:
        env = {"GIT_INDEX_FILE": str(scratch / "index")}
        git.run(snapshots.top, *QUIETLY, "read-tree", parent or "--empty", env=env)
        rows = index_rows(entries, id_length)
        git.run(snapshots.top, *QUIETLY, "update-index", "-z", "--index-info", stdin=rows, env=env)
        return git.run(snapshots.top, *QUIETLY, "write-tree", "--missing-ok", env=env).decode().strip()
