"""Compares two states of the project with git, file by file."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from beeteam.errors import Refusal
from beeteam.repo import litter
from beeteam.repo.git import GitError, line, run, split, start
from beeteam.repo.repository import SUBMODULE

PROJECT = ("--", ".", ":(exclude).bee")
MAX_BYTES = 5 * 1024 * 1024
# These override the user's own settings. With --text, no attribute can hide a source file as binary.
_PLAIN = (
    "--patch --text --unified=3 --inter-hunk-context=0 --diff-algorithm=myers --no-color --no-ext-diff --no-textconv "
    "--submodule=short --src-prefix=a/ --dst-prefix=b/"
)
_SETTINGS = ("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false")
_PATHS_AT_ONCE = 400
_PEEK = 8000


class Change(NamedTuple):
    """One changed file. A blob is "" on the side that has no such file."""

    path: str
    old_path: str
    old_blob: str
    blob: str


class Comparison:
    """Compares commits and the working tree.

    `scratch` is an empty folder. What git has to write goes there, so the user's repository stays as it is.
    """

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self._scratch = scratch
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(os.fsencode(self._git_path("objects")) + b"\n")
        self._env = {"GIT_OBJECT_DIRECTORY": str(scratch / "objects"), "GIT_INDEX_FILE": str(scratch / "index")}

    def empty_tree(self) -> str:
        """Returns the id of the tree with no files."""
        return self._run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def working_tree(self) -> tuple[str, dict[str, str]]:
        """Returns the working files as a tree, untracked ones included, and why git could not add each of the rest."""
        if self._git_path("index").is_file():
            shutil.copy2(self._git_path("index"), self._scratch / "index")
        quick = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.looseCompression=1")
        pathspecs = (*PROJECT, *litter.exclusions(self.root))
        missed: list[str] = []
        try:
            self._run(*quick, "add", "--all", "--ignore-errors", *pathspecs)
        except GitError as error:
            if error.code != 1:
                raise
            missed = split(self._run("ls-files", "-z", "--others", "--modified", "--exclude-standard", *pathspecs))
        reasons = {path.rstrip("/"): _why_missed(path) for path in missed}
        return self._run(*quick, "write-tree").decode().strip(), reasons

    def changes(self, old: str, new: str) -> list[Change]:
        """Returns the project's files that differ between two trees, with renames found."""
        return _changes(self._run("diff", "--relative", "--raw", "-z", "--no-abbrev", "-M", old, new, *PROJECT))

    def count_all(self, old: str, new: str) -> int:
        """Counts the files that have changed in the whole repository, .bee included."""
        return len(split(self._run("diff", "--no-relative", "--name-only", "-z", "-M", old, new)))

    def patches(self, old: str, new: str, changes: Sequence[Change]) -> dict[str, str]:
        """Returns the patch of each of these files. Refuses more than 5 MB without reading it all."""
        by_path: dict[str, str] = {}
        room = MAX_BYTES
        for first in range(0, len(changes), _PATHS_AT_ONCE):
            batch = changes[first : first + _PATHS_AT_ONCE]
            names = {f":(literal){path}" for change in batch for path in (change.path, change.old_path)}
            options = ("--relative", "--raw", "-z", "--no-abbrev", "-M", *_PLAIN.split())
            output = self._read_up_to(room, *_SETTINGS, "diff", *options, old, new, "--", *names)
            listed, _, text = output.partition(b"\0\0")
            room -= len(text)
            paths = [change.path for change in _changes(listed)]
            by_path.update(zip(paths, _file_patches(text)))
        return {change.path: by_path[change.path] for change in changes if change.path in by_path}

    def beginnings(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """Returns the first bytes of each blob."""
        starts = {"": b""}
        with start(self.root, "cat-file", "--batch", env=self._env) as process:
            assert process.stdin and process.stdout
            for blob in set(blobs) - {""}:
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()
                size = process.stdout.readline().split()[2:]
                length = int(size[0]) + 1 if size else 0
                starts[blob] = process.stdout.read(min(length, _PEEK))
                for offset in range(_PEEK, length, 2**20):
                    process.stdout.read(min(length - offset, 2**20))
            process.stdin.close()
        return starts

    def attributes(self, tree: str, paths: Sequence[str], names: Sequence[str]) -> dict[str, dict[str, str]]:
        """Returns what the .gitattributes files of that tree say about each path."""
        env = {**self._env, "GIT_INDEX_FILE": str(self._scratch / "attributes")}
        run(self.root, "-c", "core.splitIndex=false", "read-tree", tree, env=env)
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        output = run(self.root, "check-attr", "--cached", "-z", "--stdin", *names, stdin=asked, env=env)
        by_path: dict[str, dict[str, str]] = {path: {} for path in paths}
        fields = [os.fsdecode(field) for field in output.split(b"\0")]
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3]):
            by_path[path][name] = value
        return by_path

    def _git_path(self, name: str) -> Path:
        return self.root.absolute() / line(self.root, "rev-parse", "--git-path", name)

    def _run(self, *arguments: str) -> bytes:
        return run(self.root, *arguments, env=self._env)

    def _read_up_to(self, limit: int, *arguments: str) -> bytes:
        with start(self.root, *arguments, env=self._env) as process:
            assert process.stdout and process.stderr
            output = process.stdout.read(limit + 1)
            if len(output) > limit:
                raise Refusal(
                    "The changes are over 5 MB, too much for one run. Name some of their paths or a smaller range, "
                    "or list what needs no reader under review.exclude in .bee/config.json."
                )
            said = process.stderr.read().decode("utf-8", "replace")
        if process.returncode:
            raise GitError(self.root, said, process.returncode)
        return output


@contextmanager
def comparing(root: Path) -> Iterator[Comparison]:
    """Gives a Comparison, and deletes what it wrote afterwards."""
    with tempfile.TemporaryDirectory(prefix="bee-diff-") as scratch:
        yield Comparison(root, Path(scratch))


def _why_missed(path: str) -> str:
    if path.endswith("/"):
        return "another repository"
    return "unreadable"


def _file_patches(diff: bytes) -> list[str]:
    """Splits a diff into one patch for each file."""
    sections = re.split(r"(?m)^(?=diff --git )", diff.decode("utf-8", "replace"))[1:]
    # A file that became a symlink has two sections, under the same first line.
    by_file = groupby(sections, lambda section: section.partition("\n")[0])
    return ["".join(parts) for _, parts in by_file]


def _changes(raw: bytes) -> list[Change]:
    """Reads the output of `git diff --raw -z`."""
    changes = []
    fields = iter(split(raw))
    for record in fields:
        old_mode, mode, old_blob, blob, status = record.lstrip(":").split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        changes.append(Change(path, old_path, _file_blob(old_mode, old_blob), _file_blob(mode, blob)))
    return changes


def _file_blob(mode: str, blob: str) -> str:
    """Returns the blob, or "" if the mode is that of a submodule or of no file."""
    if mode == SUBMODULE or not int(mode):
        return ""
    return blob
