"""Immutable states of a project, each named by a string. Equal states have equal names.

A snapshot has the bytes that the user has, in submodules and nested repositories too. It covers the whole
repository, since a project in a subfolder may need the files around it, but only the project's own paths are
read, compared and changed.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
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
_SECRETS = "--exclude=.env"  # A project with no repository seldom has a .gitignore.


class Snapshots:
    def __init__(self, root: Path, store: Path) -> None:
        self.root = root.resolve()
        self.repository = Repository.around(self.root)
        self.top = self.repository.top if self.repository else self.root
        self.prefix = "".join(f"{part}/" for part in self.root.relative_to(self.top).parts)
        self.objects = Objects(store.resolve(), self.repository.object_format() if self.repository else "sha1")

    def take(self) -> str:
        """The working tree as it is now, without ignored files and litter."""
        if not self.repository:
            return self.objects.tree(self._working_files("", self.untracked(self.top)))
        return self._note_head(self.objects.tree(self._working_tree(self.repository, "")), self.repository.head())

    def of_commit(self, commit: str) -> str:
        """The files that a checkout of the commit would give."""
        found = git.commit_id(self.top, commit) if self.repository else ""
        if not self.repository or not found:
            raise Refusal(f'There is no commit "{commit}" in {self.top}. Check the name, or fetch it first.')
        return self._note_head(self.of_tree(found), found)

    def of_tree(self, tree: str) -> str:
        """Like `of_commit`, for the id of a tree in the user's repository."""
        return self.objects.tree(self._committed(Repository(self.top), "", tree))

    def read(self, snapshot: str, path: str) -> bytes | None:
        """The file's content, a link's target, or None if the snapshot has no such file."""
        name = os.path.normpath(path)
        if name.split("/")[0] in ("", ".", "..") or "\0" in name:
            return None
        try:
            return self.objects.read(f"{snapshot}:{self.prefix}{name}")
        except git.GitError:
            if self.prefix + name in self.objects.files_of(snapshot):
                raise
            return None

    def changed(self, a: str, b: str) -> list[str]:
        return sorted(self.differences(a, b))

    def differences(self, a: str, b: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Each of the project's paths that differs, with its entry in both snapshots."""
        found = self.objects.differences(a, b).items()
        return {path.removeprefix(self.prefix): pair for path, pair in found if path.startswith(self.prefix)}

    def overlay(self, onto: str, source: str, paths: Iterable[str]) -> str:
        """`onto`, with those files and folders as they are in `source`. What is missing there is deleted."""
        wanted = set(map(PurePosixPath, paths))
        found = ((PurePosixPath(path), pair[1]) for path, pair in self.differences(onto, source).items())
        return self.edited(onto, {str(p): entry for p, entry in found if not wanted.isdisjoint((p, *p.parents))})

    def edited(self, snapshot: str, entries: Mapping[str, Entry | None]) -> str:
        """The snapshot with those entries, where None deletes."""
        tree = self.objects.tree({self.prefix + path: entry for path, entry in entries.items()}, onto=snapshot)
        pairs = self.objects.differences(snapshot, tree).values()
        self.objects.keep([old.blob for old, _ in pairs if old])
        self.objects.pin(entry.blob for pair in pairs for entry in pair if entry)
        return self._note_head(tree, self.head(snapshot))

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
        """A patch for `git apply`, which takes paths from the top of the repository wherever it is run."""
        return self._compare(a, b, "--binary", f"--src-prefix=a/{self.prefix}", f"--dst-prefix=b/{self.prefix}")

    def readable_diff(self, a: str, b: str) -> bytes:
        """A diff for a reader: it has the project's own paths, and only names binary files."""
        return self._compare(a, b, "--patch", "--find-renames")

    def line_counts(self, a: str, b: str) -> list[tuple[str, int, int]]:
        """Path, lines added and lines removed, for each changed file. A binary file has no lines."""
        rows = (row.split("\t", 2) for row in git.split(self._compare(a, b, "--numstat", "-z")))
        return [(path, int(added.replace("-", "0")), int(removed.replace("-", "0"))) for added, removed, path in rows]

    def merge(self, base: str, ours: str, theirs: str) -> str:
        """`ours`, with the changes from `base` to `theirs`. Raises Conflict."""
        mine, other = self.differences(base, ours), self.differences(base, theirs)
        return self.edited(ours, merge_trees(self.objects, mine, other))

    def head(self, snapshot: str) -> str:
        """The commit that the snapshot grew from, or ""."""
        return files.read_json(self.objects.path / "grown-from" / snapshot) or ""

    def untracked(self, folder: Path, *options: str, index: Path | None = None) -> list[str]:
        """The files of a folder that are not in the index, not ignored and not litter. Asks no repository there."""
        secrets = () if self.repository else (_SECRETS,)
        listing = ("ls-files", "-z", "--others", "--exclude-standard", *litter.EXCLUDES, *secrets, *options)
        return litter.without_litter(folder, git.split(self.objects.run(*listing, index=index, folder=folder)))

    def ignored(self) -> set[str]:
        """Returns the user's ignored files, from the top. A folder that holds nothing else stands for all of it."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard")
        if self.repository:
            found = self.repository.paths(*listing)
        else:
            found = git.split(self.objects.run(*listing, _SECRETS, folder=self.top))
        for name in self.objects.nested():
            if nested := Repository.at(self.top / name):
                found += [name + path for path in nested.paths(*listing)]
        return {path.rstrip("/") for path in found}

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
        """A committed file is not read again if its size shows that git has not changed its line ends."""
        self.objects.borrow_from(under, repository.file("objects"))
        committed, others = repository.listing()
        with ThreadPoolExecutor() as pool:
            filtering = pool.submit(repository.filtered, committed)
            sizing = pool.submit(self.objects.sizes, [entry.blob for entry in committed.values()])
            top = f"{repository.top}/"
            on_disk = [mode_and_size(top + path) for path in committed]
        filtered, sizes = filtering.result(), sizing.result()
        entries: _Entries = {}
        for (path, entry), found in zip(committed.items(), on_disk):
            if found == (entry.mode, sizes.get(entry.blob)) and path not in filtered:
                entries[under + path] = entry
            else:
                others.append(path)
        return {**entries, **self._working_files(under, others)}

    def _working_files(self, under: str, paths: list[str]) -> _Entries:
        entries = self.objects.read_files(self.top, (under + path.rstrip("/") for path in paths))
        for path in [path for path, entry in entries.items() if not entry]:
            if (nested := Repository.at(self.top / path)) and (not self.repository or self.repository.holds(nested)):
                entries.update(self._working_tree(nested, f"{path}/"))
        return entries

    def _committed(self, repository: Repository, under: str, commit: str) -> _Entries:
        self.objects.borrow_from(under, repository.file("objects"))
        listed, nested = repository.files_of(commit), {}
        for path in repository.left_out():
            listed.pop(path, None)
        for path in [path for path, entry in listed.items() if entry.mode == SUBMODULE]:
            pinned, submodule = listed.pop(path).blob, Repository.at(repository.top / path)
            if submodule and not git.commit_id(submodule.top, pinned):
                raise Refusal(f"The submodule {under}{path} lacks the commit {pinned}. Run git fetch in it.")
            if submodule:
                nested.update(self._committed(submodule, f"{under}{path}/", pinned))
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
        return {**{under + path: entry for path, entry in entries.items()}, **nested}
