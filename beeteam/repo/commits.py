"""Hands a patch to the user as commits on a new branch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.history import NOBODY
from beeteam.repo.merging import Changes, merge_trees
from beeteam.repo.objects import index_rows
from beeteam.repo.patches import AlreadyApplied
from beeteam.repo.repository import LINK, QUIETLY, Entry, Repository
from beeteam.repo.snapshots import Conflict, Snapshots
from beeteam.text import listed, one_line


class Layer(NamedTuple):
    """The change from one snapshot to another, which becomes one commit."""

    before: str
    after: str
    message: str


class Draft(NamedTuple):
    """A commit that is about to be made. Its tree is in the user's repository."""

    branch: str
    parent: str  # empty for a repository's first commit
    tree: str
    message: str


def commit(
    snapshots: Snapshots,
    branch: str,
    layers: Sequence[Layer],
    *,
    parent: str = "",
    vet: Callable[[Draft], Draft] = lambda draft: draft,
) -> str:
    """Makes a new branch off `parent` or HEAD with a commit for each layer, and returns the last one's id.

    The working tree, the index and HEAD stay as they are, and the user's uncommitted work stays out of the commits.
    `vet` may change or refuse each commit. The branch is made last, so a refusal leaves nothing behind.
    """
    top = snapshots.top
    if not snapshots.repository:
        raise Refusal(f"{snapshots.root} is not in a git repository, so nothing can be committed. Use: bee-team apply")
    _require_new_branch(top, branch)
    start = parent or snapshots.repository.head()
    identity = _identity_options(top)
    tip = start
    for before, after, message in layers:
        entries = _without_uncommitted(snapshots, snapshots.repository, tip, before, after)
        if entries:
            tree = _committed_tree(snapshots, tip, entries, id_length=len(before))
            draft = vet(Draft(branch, tip, tree, message.replace("\0", "")))
            tip = _write_commit(top, draft, identity)
    if tip == start:
        raise AlreadyApplied("The last commit already has these changes, so no branch was made.")
    git.run(top, *identity, "update-ref", "-m", "bee-team: created", f"refs/heads/{branch}", tip, "")
    return tip


def _require_new_branch(top: Path, branch: str) -> None:
    if git.line(top, "check-ref-format", "--branch", branch) != branch or not branch:
        raise Refusal(f'"{branch}" cannot be the name of a branch. Choose another.')
    if git.commit_id(top, f"refs/heads/{branch}"):
        raise Refusal(f'There is already a branch "{branch}". Delete it, or choose another name.')


def _identity_options(top: Path) -> Sequence[str]:
    """Returns git's options that name an author, if the user has set none."""
    if git.git(top, "var", "GIT_COMMITTER_IDENT") and git.git(top, "var", "GIT_AUTHOR_IDENT"):
        return ()
    return NOBODY


def _write_commit(top: Path, draft: Draft, identity: Sequence[str]) -> str:
    options = ["-p", draft.parent] if draft.parent else []
    must_sign = git.line(top, "config", "--bool", "commit.gpgsign") == "true"
    if must_sign:
        options.append("-S")  # Unlike `git commit`, `commit-tree` does not read that setting.
    text = draft.message.strip().encode("utf-8", "replace") + b"\n"
    try:
        return git.run(top, *identity, "commit-tree", *options, draft.tree, stdin=text).decode().strip()
    except git.GitError as error:
        if not must_sign:
            raise
        raise Refusal(
            f"commit.gpgsign is set, and git could not sign, so no branch was made: {one_line(error.said, 400)}\n"
            "Unlock your key, and run this in a terminal: bee-team apply --branch"
        ) from None


def _without_uncommitted(
    snapshots: Snapshots, repository: Repository, parent: str, before: str, after: str
) -> dict[str, Entry | None]:
    """Returns the entries that make the change from `before` to `after`, and no other, in the parent commit."""
    changes = {snapshots.prefix + path: pair for path, pair in snapshots.differences(before, after).items()}
    nested = tuple(snapshots.objects.nested())
    inner = [path for path in changes if path.startswith(nested)]
    if inner:
        raise Refusal(
            f"The patch changes {listed(inner)} in a submodule or a nested repository, which a commit of this "
            "repository cannot hold. Use bee-team apply, and commit there."
        )
    committed = repository.files_of(parent) if parent else {}
    filtered = repository.filtered(changes)

    def as_added(path: str, entry: Entry | None) -> Entry | None:
        """Returns the file as `git add` would store it, which leaves CRLF in a file that was committed with it."""
        if not entry or entry.mode == LINK:
            return entry
        if path in committed and path not in filtered and b"\r\n" in snapshots.objects.read(committed[path].blob):
            return entry
        return Entry(entry.mode, _store(snapshots, entry, f"--path={path}"))

    theirs = {path: (as_added(path, old), as_added(path, new)) for path, (old, new) in changes.items()}
    ours = _drift(theirs, committed)
    try:
        merged = merge_trees(snapshots.objects, ours, theirs)
    except Conflict as conflict:
        paths = [path.removeprefix(snapshots.prefix) for path in conflict.paths]
        raise Conflict(
            paths,
            f"The patch rests on work in {listed(paths)} that is uncommitted, or that the last commit no longer has, "
            "so no branch was made. Commit that work first, or use: bee-team apply",
        ) from None
    return {path: entry for path, entry in merged.items() if entry != committed.get(path)}


def _drift(changes: Changes, committed: Mapping[str, Entry]) -> Changes:
    """Returns how the committed files differ from what the changes start from, at their paths or in their way."""
    drift = {path: (old, committed.get(path)) for path, (old, _) in changes.items() if committed.get(path) != old}
    folders = {str(folder) for path in changes for folder in Path(path).parents}
    as_folders = tuple(f"{path}/" for path in changes)
    for path in committed.keys() - changes.keys():
        if path in folders or path.startswith(as_folders):
            drift[path] = (None, committed[path])
    return drift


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
