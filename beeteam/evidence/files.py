"""Reads the files that citations name: from the working tree, from snapshots or from git."""

from __future__ import annotations

import json
import os
import re
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.evidence.matching import Text

MAX_BYTES = 10 * 1024 * 1024

View = Callable[[str], "bytes | None"]

_UNNAMEABLE = re.compile("[\0\ud800-\udfff]")
_LINE_SUFFIX = re.compile(r"(?::L?|#L)\d+(?:[-:]L?\d+)?$")
_JSON_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_CELL_TEXT = re.compile(rf'"(?:source|text)"\s*:\s*(?:\[(?:[\s,]*{_JSON_STRING})*|{_JSON_STRING})')


@dataclass
class Version:
    """One version of a file, or the reason why there is none."""

    path: str
    rev: str = ""
    lines: list[str] = field(default_factory=list)
    numbers: Sequence[int] = ()  # where each of `lines` stands in the file; only a notebook's cells skip any
    problem: str = ""

    @cached_property
    def text(self) -> Text:
        return Text(self.lines)

    @property
    def name(self) -> str:
        return f"{self.path} at {self.rev}" if self.rev else self.path

    def position(self, number: int) -> int:
        """Returns which of `lines`, counted from 1, has that line number."""
        if isinstance(self.numbers, range):
            return number
        return bisect_left(self.numbers, number) + 1


class _UnreadableError(Exception):
    """Why a file is not read, as the end of a sentence that starts with its path."""


class Files:
    """A project's files, each read once."""

    def __init__(self, root: Path, views: Sequence[View], aliases: Sequence[Path]) -> None:
        self._root = Path(os.path.realpath(root))
        self._views = views
        # A copy may lie inside the project, so the deepest folder is tried first.
        self._roots = sorted({self._root, *(Path(os.path.realpath(alias)) for alias in aliases)}, reverse=True)
        self._read: dict[tuple[str, str], list[Version]] = {}

    def versions(self, path: str, rev: str) -> list[Version]:
        """Returns each version of the file that the path may mean, or else a single one with a `problem`."""
        if _UNNAMEABLE.search(path + rev):
            return [Version(path, problem="the path or rev holds a character that no name can have")]
        tidy = _LINE_SUFFIX.sub("", path.strip().strip("`")).replace("\\", "/").removeprefix("file://")
        spellings = dict.fromkeys([path, tidy, re.sub(r"^[ab]/", "", tidy)])
        tried = [version for spelling in spellings for version in self._load(spelling, rev, as_cited=path)]
        return [version for version in tried if not version.problem] or tried[-1:]

    def _load(self, path: str, rev: str, as_cited: str) -> list[Version]:
        try:
            name = self._name(path, rev)
        except _UnreadableError as reason:
            return [_unreadable(as_cited, rev, str(reason))]
        if (name, rev) not in self._read:
            views = self._views or [self._from_disk]
            if rev:
                views = [partial(self._from_git, rev)]
            self._read[name, rev] = [version for view in views for version in _versions(name, rev, view)]
        return self._read[name, rev]

    def _name(self, path: str, rev: str) -> str:
        # The links of today's tree say nothing about another revision.
        resolve = os.path.normpath if rev and not os.path.isabs(path) else os.path.realpath
        try:
            file = Path(resolve(str(self._root / path)))
        except (OSError, ValueError, RecursionError):
            raise _UnreadableError("cannot be read") from None
        name = next((file.relative_to(root).as_posix() for root in self._roots if file.is_relative_to(root)), None)
        if name is None:
            raise _UnreadableError("is outside the project")
        if re.search(r"/\.git/|/\.bee/runs/", f"/{name.lower()}/"):
            raise _UnreadableError("is under .git/ or .bee/runs/, which are not part of the project")
        return name

    def _from_disk(self, name: str) -> bytes:
        status = (self._root / name).stat()
        if stat.S_ISDIR(status.st_mode):
            raise _UnreadableError("is a folder")
        if not stat.S_ISREG(status.st_mode):
            raise _UnreadableError("is not a regular file")
        _require_small(status.st_size)
        return (self._root / name).read_bytes()

    def _from_git(self, rev: str, name: str) -> bytes:
        from beeteam.repo import git  # slow to import, and few citations need git

        if re.search(r"^-|[:\r\n]", rev) or re.search(r"[\r\n]", name):
            raise _UnreadableError("cannot be read: rev must name a commit, branch or tag")
        try:
            answer = git.run(self._root, "cat-file", "--batch-check", stdin=f"{rev}:./{name}\n".encode(), timeout=10)
            entry = re.fullmatch(rb"([0-9a-f]+) (\w+) (\d+)\n", answer)
            if not entry:
                raise _UnreadableError("does not exist in git")
            if entry[2] != b"blob":
                raise _UnreadableError("is a folder")
            _require_small(int(entry[3]))
            return git.run(self._root, "cat-file", "blob", entry[1].decode(), timeout=10)
        except git.GitError as error:
            raise _UnreadableError("cannot be read from git") from error


def _versions(name: str, rev: str, view: View) -> list[Version]:
    """Returns the file's versions. A notebook has two: its cells as a reader sees them, and its JSON."""
    try:
        text = _decoded(view(name))
    except _UnreadableError as reason:
        return [_unreadable(name, rev, str(reason))]
    except (FileNotFoundError, NotADirectoryError):
        return [_unreadable(name, rev, "does not exist")]
    except (OSError, ValueError, Refusal):
        return [_unreadable(name, rev, "cannot be read")]
    lines = _split(text)
    whole = Version(name, rev, lines, range(1, len(lines) + 1))
    if not name.lower().endswith(".ipynb"):
        return [whole]
    cells = list(_cell_lines(text))
    if not cells:
        return [whole]
    as_read = Version(name, rev, [line for _, line in cells], [number for number, _ in cells])
    return [as_read, whole]


def _unreadable(name: str, rev: str, reason: str) -> Version:
    return Version(name, rev, problem=f"{Version(name, rev).name} {reason}")


def _decoded(data: bytes | None) -> str:
    if data is None:
        raise _UnreadableError("does not exist")
    _require_small(len(data))
    if b"\0" in data[:8000]:  # git's own test
        raise _UnreadableError("is a binary file")
    return data.decode("utf-8-sig", errors="replace")


def _require_small(size: int) -> None:
    if size > MAX_BYTES:
        raise _UnreadableError("is over 10 MB")


def _split(text: str) -> list[str]:
    if not text:
        return []
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _cell_lines(notebook: str) -> Iterator[tuple[int, str]]:
    """Yields the lines of a notebook's cells and outputs, each with the number of the line of JSON that holds it."""
    number = 1
    counted = 0
    for cell in _CELL_TEXT.finditer(notebook):
        _key, *strings = re.compile(_JSON_STRING).finditer(notebook, *cell.span())
        for string in strings:
            number += notebook.count("\n", counted, string.start())
            counted = string.start()
            try:
                text = json.loads(string[0]).encode("utf-8", "replace").decode()
            except ValueError:
                continue
            yield from ((number, line) for line in _split(text))
