"""Keeps a patch from taking back the user's own work, when a worker has turned its copy back to an older state.

`git checkout -- .`, `stash` and `clean` do no harm, since the copy's HEAD has all of that work. What reaches behind
that commit does, and so does deleting a file of which the user has no other version.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping
from pathlib import Path

from beeteam.copies.repositories import Heads
from beeteam.errors import Refusal
from beeteam.repo import git
from beeteam.repo.merging import Conflict, merge_trees
from beeteam.repo.repository import QUIETLY, Entry
from beeteam.repo.snapshots import Snapshots

_Entries = dict[str, "Entry | None"]


class Overlap(Refusal):
    """The worker edited an older version of a file, in lines that the user has changed since."""

    def __init__(self, path: str, start: str) -> None:
        super().__init__(
            f"{path} was turned back to an older version, which lacks the user's own work, and your edit is in the "
            f"same lines. Get theirs back with `git checkout {start[:12]} -- FILE`, and edit that. If taking their "
            "work back is the fix, name the file in `include`."
        )


def restored(
    snapshots: Snapshots, before: str, after: str, top: Path, heads: Mapping[str, Heads], paths: Collection[str]
) -> _Entries:
    """Returns the entries that put the user's work back into those of the project's paths that have lost it."""
    if not heads:
        return {}
    repositories = {name: _Repository(snapshots, top, name, pair) for name, pair in heads.items()}
    changes = snapshots.differences(before, after)
    entries: _Entries = {}
    by_hand = []
    for path in paths:
        old, new = changes[path]
        whole = snapshots.prefix + path
        innermost = max(filter(whole.startswith, repositories), key=len)
        repository = repositories[innermost]
        if not repository.heads.users:
            continue
        if repository.was_turned_back(whole):
            merged = _merged(snapshots, path, repository.older(whole), old, new, repository.heads.start)
            if merged != new:
                entries[path] = merged
        elif repository.is_uncommitted(whole, old) and new is None:
            entries[path] = old
        elif repository.is_uncommitted(whole, old) and new == repository.committed.get(whole):
            by_hand.append(path)
    # Where the bug is in the uncommitted work, taking that back is the fix. Then no other old file has changed.
    edited = [path for path in paths if changes[path][0] and path not in entries]
    if len(edited) > 1:
        entries.update({path: changes[path][0] for path in by_hand})
    return entries


def _merged(
    snapshots: Snapshots, path: str, older: Entry | None, users: Entry | None, workers: Entry | None, start: str
) -> Entry | None:
    """Returns the user's version, with what the worker did to the older one."""
    if users == older:
        return workers
    if not workers:
        return users
    try:
        return merge_trees(snapshots.objects, {path: (older, users)}, {path: (older, workers)}).get(path, users)
    except Conflict:
        raise Overlap(path, start) from None


class _Repository:
    """One of the copy's repositories, which the worker may have changed in any way. Paths are from the copy's top."""

    def __init__(self, snapshots: Snapshots, top: Path, name: str, heads: Heads) -> None:
        self._snapshots = snapshots
        self._folder = top / name
        self._name = name
        self.heads = heads

    @functools.cached_property
    def committed(self) -> _Entries:
        """The files of the user's last commit."""
        return self._snapshots.checked_out(self._name, self.heads.users)

    def is_uncommitted(self, path: str, entry: Entry | None) -> bool:
        return self.heads.users != self.heads.start and entry != self.committed.get(path)

    def was_turned_back(self, path: str) -> bool:
        """Tells whether git has put a version of the file there that does not grow from the copy's first commit."""
        return path in self._turned_back

    def older(self, path: str) -> Entry | None:
        """Returns the version to which the user's work is added."""
        return self._older_files.get(path)

    @functools.cached_property
    def _fork_point(self) -> str:
        """The last commit that the copy's HEAD has in common with its first one."""
        return self._ask("merge-base", "HEAD", self.heads.start).strip() or self.heads.start

    @functools.cached_property
    def _older_files(self) -> _Entries:
        if self._fork_point in (self.heads.start, self.heads.users):
            return self.committed
        return self._snapshots.checked_out(self._name, self._fork_point)

    @functools.cached_property
    def _turned_back(self) -> set[str]:
        fields = self._ask("diff-index", "--cached", "-z", "--no-renames", self.heads.start, "--").split("\0")
        staged = {self._name + path: about.split()[3] for about, path in zip(fields[::2], fields[1::2])}
        if self._fork_point != self.heads.start:
            return set(staged)
        asked = "".join(f"{blob}\n" for blob in staged.values()).encode()
        answer = git.run(self._snapshots.top / self._name, "cat-file", "--batch-check", stdin=asked).decode()
        in_history = {line.split()[0] for line in answer.splitlines() if " blob " in line}
        return {path for path, blob in staged.items() if blob in in_history}

    def _ask(self, *question: str) -> str:
        """A repository that the worker has removed or broken gives no answer."""
        try:
            return git.run(self._folder, *QUIETLY, "--git-dir=.git", *question).decode("utf-8", "surrogateescape")
        except git.GitError:
            return ""
