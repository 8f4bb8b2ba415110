"""Check that a quote stands in the file that it cites."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from beeteam.evidence.matching import Text, between_elisions, plain, unwrapped

MAX_BYTES = 10 * 1024 * 1024

_UNNAMEABLE = re.compile("[\0\ud800-\udfff]")
_LINE_SUFFIX = re.compile(r"(?::|#L)\d+(?:[-:]L?\d+)?$")
# As the Read tool, cat -n and grep -n print them, the last with or without the file's name.
_LINE_NUMBER = re.compile(r"\s*(?:[^\s:]{1,200}?\.\w{1,10}[:-](?=\d+[:-]))?(\d{1,9})( ?[\t→:|]|-|  | |$)")

# What may stand before a match on its line. Cutting a prefix off a quote must not hide a changed number or sign.
_ANYTHING = re.compile("")
_NOTHING = re.compile("$")
_NO_NUMBER = re.compile(r"(?!.*\d(?: [-:|])?$)")


@dataclass(frozen=True)
class Lookup:
    path: str  # relative to the project, with forward slashes, when it is inside; else as given
    line: int  # where the quote starts; the claimed line if not found
    end: int  # the quote's last line
    text: str  # the file's own lines, "" if not found
    problem: str  # "" when found; else the reason, for the author


@dataclass
class _Source:
    path: str
    lines: list[str]
    problem: str = ""

    @cached_property
    def text(self) -> Text:
        return Text(self.lines)


class _RefusedError(Exception):
    """Why a file is not read, as the end of a sentence that starts with its path."""


class Sources:
    """A project's files, each read and normalised once."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._read: dict[tuple[str, str], _Source] = {}

    def look_up(self, path: str, line: int, quote: str, rev: str | None = None) -> Lookup:
        """Find the quote, nearest to the claimed line. Never raises."""
        source = self._source(path, rev or "")
        if source.problem:
            return Lookup(source.path, line, line, "", source.problem)
        claimed = source.lines[line - 1].strip() if 0 < line <= len(source.lines) else None
        if _is_blank(quote, line, claimed):
            return Lookup(source.path, line, line, "", "the quote is blank; copy the code from the file")
        problem = f"the quote is not in {_at(source.path, rev)}"
        for reading, before in _readings(plain(quote), line, bool(rev)):
            telling = any(map(str.isalnum, reading))
            if not telling:
                problem = f"the quote has no letter or digit and is not on the cited line of {_at(source.path, rev)}"
            parts = between_elisions(reading)
            for attempt in [[reading]] if parts == [reading] else [[reading], parts]:
                for first, last, preceding in source.text.matches(attempt, line):
                    if before.match(preceding) and (telling or first == line):
                        return Lookup(source.path, first, last, "\n".join(source.lines[first - 1 : last]), "")
        if claimed is None:
            problem += f"; the file ends at line {len(source.lines)}"
        elif claimed:
            problem += f"; line {line} reads: {claimed[:200]}{'…' * (len(claimed) > 200)}"
        else:
            problem += f"; line {line} is blank"
        return Lookup(source.path, line, line, "", problem)

    def lines(self, path: str, rev: str | None = None) -> list[str]:
        """The file's lines, or none when it cannot be read."""
        return list(self._source(path, rev or "").lines)

    def _source(self, path: str, rev: str) -> _Source:
        if _UNNAMEABLE.search(path + rev):
            return _Source(path, [], "the path or rev holds a character that no name can have")
        tidy = _LINE_SUFFIX.sub("", unwrapped(path).strip()).replace("\\", "/")
        source = self._load(path, rev)
        return self._load(tidy, rev, given=path) if source.problem and tidy != path else source

    def _load(self, path: str, rev: str, given: str = "") -> _Source:
        name = given or path
        try:
            # The links of today's tree say nothing about another revision.
            resolve = os.path.normpath if rev and not os.path.isabs(path) else os.path.realpath
            file = Path(resolve(str(self._root / path)))
            if not file.is_relative_to(self._root):
                raise _RefusedError("is outside the project")
            name = file.relative_to(self._root).as_posix()
            if re.search(r"/\.git/|/\.bee/runs/", f"/{name.lower()}/"):
                raise _RefusedError("is under .git/ or .bee/runs/, which are not part of the project")
            if (name, rev) not in self._read:
                self._read[name, rev] = _Source(name, _split(self._from_git(name, rev) if rev else _from_disk(file)))
            return self._read[name, rev]
        except _RefusedError as refusal:
            reason = str(refusal)
        except (FileNotFoundError, NotADirectoryError):
            reason = "does not exist"
        except (OSError, ValueError, RecursionError):
            reason = "cannot be read"
        return _Source(name, [], f"{_at(name, rev)} {reason}")

    def _from_git(self, name: str, rev: str) -> bytes:
        if re.search(r"^-|[:\r\n]", rev) or re.search(r"[\r\n]", name):
            raise _RefusedError("cannot be read: rev must name a commit, branch or tag")
        found = re.fullmatch(rb"([0-9a-f]+) (\w+) (\d+)\n", self._cat_file("--batch-check", ask=f"{rev}:./{name}\n"))
        if not found:
            raise _RefusedError("does not exist in git")
        if found[2] != b"blob":
            raise _RefusedError("is a folder")
        _check_size(int(found[3]))
        return self._cat_file("blob", found[1].decode())

    def _cat_file(self, *arguments: str, ask: str = "") -> bytes:
        import subprocess  # slow to import, and few citations name a rev

        command = ["git", "cat-file", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self._root, input=ask.encode(), capture_output=True, timeout=10, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise _RefusedError("cannot be read from git") from error
        return done.stdout


def _at(path: str, rev: str | None) -> str:
    return f"{path} at {rev}" if rev else path


def _from_disk(file: Path) -> bytes:
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):
        raise _RefusedError("is a folder" if stat.S_ISDIR(status.st_mode) else "is not a regular file")
    _check_size(status.st_size)
    return file.read_bytes()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise _RefusedError("is over 10 MB")


def _split(data: bytes) -> list[str]:
    if b"\0" in data[:8000]:  # git's own test
        raise _RefusedError("is a binary file")
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _is_blank(quote: str, line: int, claimed: str | None) -> bool:
    for row in "\n".join(between_elisions(unwrapped(plain(quote)))).split("\n"):
        number = _LINE_NUMBER.match(row) if row.strip() != claimed else None
        # A bare number other than the claimed line's may be the file's own.
        start = number.end() if number and (number[2].strip(" ") or int(number[1]) == line) else 0
        if row[start:].replace("`", "").strip():
            return False
    return True


def _readings(quote: str, line: int, has_rev: bool) -> Iterator[tuple[str, re.Pattern[str]]]:
    """The quote as written, then without each kind of decoration; each with what may precede it."""
    yield quote, _ANYTHING
    if (bare := unwrapped(quote)) != quote:
        yield bare, _ANYTHING
    rows = [row for row in bare.replace("\r\n", "\n").split("\n") if row.strip()]
    if rows and (number := _LINE_NUMBER.match(rows[0])):
        if int(number[1]) == line:
            yield _without_numbers(rows), _NO_NUMBER
        elif number[2].strip() or number[2] in ("\t", "  "):
            yield _without_numbers(rows), _NOTHING
    rows = [row for row in rows if not row.startswith(("@@ ", "+++ ", "--- "))]
    marks = {row[0] for row in rows}
    if marks & {"+", "-"} and not re.fullmatch(r"-[\d.]+,?", bare.strip()):
        # A hunk that replaces lines has two sides, and only an earlier revision holds the old one.
        for absent in [""] if not marks >= {"+", "-"} else ["", "-", "+"] if has_rev else ["", "-"]:
            yield "\n".join(row[1:] if row[0] in "+-" else row for row in rows if row[0] != absent), _NOTHING


def _without_numbers(rows: list[str]) -> str:
    kept, expected = [], None
    for row in rows:
        number = _LINE_NUMBER.match(row)
        if number and (expected in (None, int(number[1])) or number[2] not in ("", " ")):
            if expected not in (None, int(number[1])):
                kept.append("...")  # grep prints only the lines that match
            row, expected = row[number.end() :], int(number[1]) + 1
        if row != "--":
            kept.append(row)
    return "\n".join(kept)
