"""Immutable states of a project, each named by a string. Equal states have equal names.

A snapshot has the bytes that the user has, in submodules and nested repositories too. It covers the whole
repository, since a project in a subfolder may need the files around it, but only the project's own paths are
read, compared and changed.
"""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from beeteam.errors import Refusal
from beeteam.repo import git, litter
from beeteam.repo.merging import Conflict as Conflict
from beeteam.repo.merging import merge_trees
from beeteam.repo.objects import Objects, mode_and_size
from beeteam.repo.repository import SUBMODULE, Entry, Repository
from beeteam.store import files

_Entries = dict[str, "Entry | None"]
_NO_MATCH = 1  # the exit code of git grep
_SECRETS = "--exclude=.env"  # A project with no repository seldom has a .gitignore.


class Snapshots:
    """Takes, reads, compares and merges the snapshots of one project. `store` is the folder that keeps them."""

    def __init__(self, root: Path, store: Path) -> None:
        self.root = root.resolve()
        self.repository = Repository.around(self.root)
        self.top = self.repository.top if self.repository else self.root
        self.prefix = "".join(f"{part}/" for part in self.root.relative_to(self.top).parts)
        object_format = self.repository.object_format() if self.repository else "sha1"
        self.objects = Objects(store.resolve(), object_format)
        self._edited: dict[Hashable, str] = {}  # by the snapshot and its new entries

    def take(self) -> str:
        """Returns a snapshot of the working tree as it is now, without ignored files and litter."""
        if not self.repository:
            return self.objects.tree(self._working_files("", self.untracked(self.top)))
        snapshot = self.objects.tree(self._working_tree(self.repository, ""))
        return self._note_head(snapshot, self.repository.head())

    def of_commit(self, commit: str) -> str:
        """Returns a snapshot of the files that a checkout of the commit would give."""
        commit_id = git.commit_id(self.top, commit) if self.repository else ""
        if not commit_id:
            raise Refusal(f'There is no commit "{commit}" in {self.top}. Check the name, or fetch it first.')
        return self._note_head(self.of_tree(commit_id), commit_id)

    def of_tree(self, tree: str) -> str:
        """Returns a snapshot as `of_commit` does, for the id of a tree in the user's repository."""
        return self.objects.tree(self._committed(Repository(self.top), "", tree))

    def read(self, snapshot: str, path: str) -> bytes | None:
        """Returns the file's content, a link's target, or None if the snapshot has no such file."""
        name = os.path.normpath(path)
        if name.split("/")[0] in ("", ".", "..") or "\0" in name:
            return None
        try:
            return self.objects.read(f"{snapshot}:{self.prefix}{name}")
        except git.GitError:
            if self.prefix + name in self.objects.files_of(snapshot):
                raise
            return None

    def search(self, snapshot: str, pattern: str, suffixes: Iterable[str]) -> list[str]:
        """Returns the project's files with one of these suffixes that match the pattern, in any letter case."""
        options = ("-l", "-z", "-I", "-i", "-E", "--no-color", "--no-recurse-submodules")
        globs = [f"*{suffix}" for suffix in suffixes]
        try:
            listing = self.objects.run("grep", *options, "-e", pattern, snapshot, "--", *globs)
        except git.GitError as error:
            if error.code != _NO_MATCH:
                raise
            return []
        start = f"{snapshot}:{self.prefix}"
        return [name.removeprefix(start) for name in git.split(listing) if name.startswith(start)]

    def changed(self, a: str, b: str) -> list[str]:
        """Returns the project's paths that differ between two snapshots, in order."""
        return sorted(self.differences(a, b))

    def differences(self, a: str, b: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Returns each of the project's paths that differs, with its entry in both snapshots."""
        pairs = self.objects.differences(a, b).items()
        return {path.removeprefix(self.prefix): pair for path, pair in pairs if path.startswith(self.prefix)}

    def overlay(self, onto: str, source: str, paths: Iterable[str]) -> str:
        """Returns `onto`, with those files and folders as they are in `source`. What is missing there is deleted."""
        wanted = set(map(PurePosixPath, paths))
        entries = {}
        for name, (_, entry) in self.differences(onto, source).items():
            path = PurePosixPath(name)
            if path in wanted or not wanted.isdisjoint(path.parents):
                entries[name] = entry
        return self.edited(onto, entries)

    def edited(self, snapshot: str, entries: Mapping[str, Entry | None]) -> str:
        """Returns the snapshot with those entries, where None deletes."""
        if not entries:
            return snapshot
        edit = (snapshot, tuple(entries.items()))
        if edit not in self._edited:  # One verdict lays the same tests over the same code hundreds of times.
            self._edited[edit] = self._store_edited(snapshot, entries)
        return self._note_head(self._edited[edit], self.head(snapshot))

    def _store_edited(self, snapshot: str, entries: Mapping[str, Entry | None]) -> str:
        tree = self.objects.tree({self.prefix + path: entry for path, entry in entries.items()}, onto=snapshot)
        pairs = self.objects.differences(snapshot, tree).values()
        self.objects.keep([old.blob for old, _ in pairs if old])
        self.objects.pin(entry.blob for pair in pairs for entry in pair if entry)
        return tree

    def with_large_files(self, snapshot: str) -> str:
        """Returns the snapshot's tree, with the user's present version of each file that the store has dropped."""
        dropped = self.objects.dropped()
        if not dropped:
            return snapshot
        named = {path: entry.blob for path, entry in self.objects.files_of(snapshot).items() if entry.blob in dropped}
        at_hand = self.objects.sizes(named.values())
        gone = [path for path, blob in named.items() if blob not in at_hand]
        return self.objects.tree(self.objects.read_files(self.top, gone), onto=snapshot)

    def diff(self, a: str, b: str) -> bytes:
        """Returns a patch for `git apply`, which takes paths from the top of the repository wherever it is run."""
        return self._compare(a, b, "--binary", f"--src-prefix=a/{self.prefix}", f"--dst-prefix=b/{self.prefix}")

    def readable_diff(self, a: str, b: str) -> bytes:
        """Returns a diff for a reader: it has the project's own paths, and only names binary files."""
        return self._compare(a, b, "--patch", "--find-renames")

    def line_counts(self, a: str, b: str) -> list[tuple[str, int, int]]:
        """Returns the path, lines added and lines removed of each changed file. A binary file has no lines."""
        rows = (row.split("\t", 2) for row in git.split(self._compare(a, b, "--numstat", "-z")))
        return [(path, int(added.replace("-", "0")), int(removed.replace("-", "0"))) for added, removed, path in rows]

    def merge(self, base: str, ours: str, theirs: str) -> str:
        """Returns `ours`, with the changes from `base` to `theirs`. Raises Conflict."""
        mine = self.differences(base, ours)
        other = self.differences(base, theirs)
        return self.edited(ours, merge_trees(self.objects, mine, other))

    def head(self, snapshot: str) -> str:
        """Returns the commit that the snapshot grew from, or "" if there is none."""
        return files.read_json(self.objects.path / "grown-from" / snapshot) or ""

    def untracked(self, folder: Path, *options: str, index: Path | None = None) -> list[str]:
        """Returns a folder's files that are not in the index, not ignored and not litter. Asks no repository there."""
        secrets = () if self.repository else (_SECRETS,)
        listing = ("ls-files", "-z", "--others", "--exclude-standard", *litter.EXCLUDES, *secrets, *options)
        return litter.without_litter(folder, git.split(self.objects.run(*listing, index=index, folder=folder)))

    def ignored(self) -> set[str]:
        """Returns the user's ignored files, from the top. A folder that holds nothing else stands for all of it."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard")
        if self.repository:
            ignored = self.repository.paths(*listing)
        else:
            ignored = git.split(self.objects.run(*listing, _SECRETS, folder=self.top))
        for name in self.objects.nested():
            nested = Repository.at(self.top / name)
            if nested:
                ignored += [name + path for path in nested.paths(*listing)]
        return {path.rstrip("/") for path in ignored}

    def checked_out(self, under: str, commit: str) -> _Entries:
        """Returns the files of a commit of the repository in that folder, from the top, as a checkout gives them."""
        return self._committed(Repository(self.top / under), under, commit)

    def _note_head(self, snapshot: str, commit: str) -> str:
        if commit != self.head(snapshot):
            files.write_json(self.objects.path / "grown-from" / snapshot, commit)
        return snapshot

    def _compare(self, a: str, b: str, *options: str) -> bytes:
        return self.objects.run("diff-tree", "-r", f"--relative={self.prefix}", *options, a, b)

    def _working_tree(self, repository: Repository, under: str) -> _Entries:
        """Returns a repository's files. A committed one is not read again if its size shows the same line ends."""
        self.objects.borrow_from(under, repository.file("objects"))
        committed, others = repository.listing()
        with ThreadPoolExecutor() as pool:
            filtering = pool.submit(repository.filtered, committed)
            sizing = pool.submit(self.objects.sizes, [entry.blob for entry in committed.values()])
            top = f"{repository.top}/"
            on_disk = [mode_and_size(top + path) for path in committed]
        filtered = filtering.result()
        sizes = sizing.result()
        entries: _Entries = {}
        for (path, entry), actual in zip(committed.items(), on_disk):
            if actual == (entry.mode, sizes.get(entry.blob)) and path not in filtered:
                entries[under + path] = entry
            else:
                others.append(path)
        return {**entries, **self._working_files(under, others)}

    def _working_files(self, under: str, paths: list[str]) -> _Entries:
        entries = self.objects.read_files(self.top, (under + path.rstrip("/") for path in paths))
        for path in [path for path, entry in entries.items() if not entry]:
            nested = Repository.at(self.top / path)
            if nested and (not self.repository or self.repository.holds(nested)):
                entries.update(self._working_tree(nested, f"{path}/"))
        return entries

    def _committed(self, repository: Repository, under: str, commit: str) -> _Entries:
        """Returns the files of a commit, with those of its submodules. `under` is the repository's folder."""
        self.objects.borrow_from(under, repository.file("objects"))
        listed = repository.files_of(commit)
        for path in repository.left_out():
            listed.pop(path, None)
        nested: _Entries = {}
        for path in [path for path, entry in listed.items() if entry.mode == SUBMODULE]:
            pinned = listed.pop(path).blob
            submodule = Repository.at(repository.top / path)
            if not submodule:
                continue
            if not git.commit_id(submodule.top, pinned):
                raise Refusal(f"The submodule {under}{path} lacks the commit {pinned}. Run git fetch in it.")
            nested.update(self._committed(submodule, f"{under}{path}/", pinned))
        entries = {under + path: entry for path, entry in self._as_checked_out(repository, commit, listed).items()}
        return {**entries, **nested}

    def _as_checked_out(self, repository: Repository, commit: str, listed: Mapping[str, Entry]) -> _Entries:
        """Returns the commit's entries with the bytes that a checkout gives, after filters and line ends."""
        at_hand = self.objects.sizes(entry.blob for entry in listed.values())
        rewritten = repository.filtered(listed, line_ends=True)
        rewritten.update(path for path, entry in listed.items() if entry.blob not in at_hand)
        entries: _Entries = dict(listed)
        if rewritten:  # Where the user has the same version of a file, their bytes stand.
            same = {path for path, entry in repository.listing().committed.items() if listed.get(path) == entry}
            entries.update(self.objects.read_files(repository.top, rewritten & same))
            rewritten -= same
        if rewritten:
            with self.objects.scratch() as scratch:
                repository.check_out(commit, rewritten, scratch / "files")
                entries.update(self.objects.read_files(scratch / "files", rewritten))
        return entries
