"""Turns what leads into the project towards a copy: paths, text that holds paths, and links."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

_MAX_SCRIPT = 1 << 20
_ABSOLUTE_PATH = r"(?:/+[\w.@+~-]+)+"


@dataclass(frozen=True)
class Mirror:
    """Maps the project's paths to a copy's. A change can be made twice, since a path into the copy stays as it is."""

    project: Path  # the top of the user's repository
    copy: Path
    notes: Path  # beside the copy, for files of our own
    elsewhere: Mapping[Path, Path] = field(default_factory=dict)  # originals outside the project, and their clones

    def moved(self, path: str | Path) -> Path:
        """Returns the same path in the copy if it has one there, by whichever links the original is reached."""
        plain = Path(os.path.normpath(path))
        if not plain.is_absolute():
            return Path(path)
        for folder in [*reversed(plain.parents), plain]:
            real = Path(os.path.realpath(folder))
            if any(real.is_relative_to(original) for original in self._twins):
                return _exchanged(real / plain.relative_to(folder), self._twins)
        return Path(path)

    def original(self, path: Path) -> Path:
        """Returns the user's path that a path in the copy stands for."""
        originals = {twin: original for original, twin in self.elsewhere.items()}
        return _exchanged(path, {self.copy: self.project, **originals})

    def rewrite(self, text: str) -> str:
        """Returns the text with each path into the project leading into the copy."""
        return self._paths.sub(self._rewritten, text)

    def relocate(self, files: Iterable[Path]) -> None:
        """Rewrites the paths in those of the copy's files that are small and hold text."""
        for file in files:
            text = own_text(file)
            rewritten = self.rewrite(text)
            if rewritten != text:
                replace_text(file, rewritten)

    def relocate_included(self, paths: Iterable[str]) -> None:
        """Rewrites the paths in clones of the user's ignored files, such as a database's in `.env`.

        Each keeps its time, so that an old build does not pass for a fresh one.
        """
        for file in (self.copy / path for path in paths):
            if f"/{self.project.name}" in own_text(file):  # Most have no such path, and a search for one is slow.
                status = file.stat()
                self.relocate([file])
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def mend_links(self, paths: Iterable[str]) -> dict[str, str]:
        """Points the copy's links where they should lead from there. Returns the absolute ones, with their targets."""
        absolute = {}
        for path in paths:
            link = os.path.normpath(os.path.join(self.copy, path))
            written = os.readlink(link)
            if self._stays_inside(link, written):
                continue
            target = os.path.normpath(self.moved(self.original(Path(link)).parent / written))
            if os.path.normpath(os.path.join(os.path.dirname(link), written)) != target:
                os.unlink(link)
                os.symlink(target, link)
                written = target
            if os.path.isabs(written):
                absolute[link] = written
        return absolute

    def _stays_inside(self, link: str, written: str) -> bool:
        """Most links are relative and never climb out of the copy, which can be told without asking the disk."""
        if os.path.isabs(written):
            return False
        homes = (f"{twin}/" for twin in (*self.elsewhere.values(), self.copy))
        home = next((home for home in homes if link.startswith(home)), None)
        return home is not None and os.path.normpath(written).split("/").count("..") <= link[len(home) :].count("/")

    @cached_property
    def _twins(self) -> dict[Path, Path]:
        unmoved = {folder: folder for folder in (self.copy, self.notes, *self.elsewhere.values())}
        return {self.project: self.copy, **self.elsewhere, **unmoved}

    @cached_property
    def _paths(self) -> re.Pattern[str]:
        """The known folders are matched as they are written, since their names may hold spaces."""
        known = "|".join(re.escape(name) for name in sorted(map(str, self._twins), key=len, reverse=True))
        start = r"(?:(?<![\w.-])|(?<=\s-[A-Za-z])|(?<=^-[A-Za-z]))"  # also right after an option, as in -I/path
        return re.compile(rf"{start}(?:(?P<known>{known})(?![\w.-])|(?!/+(?:{known})){_ABSOLUTE_PATH})")

    def _rewritten(self, match: re.Match[str]) -> str:
        if match["known"]:
            return str(self._twins[Path(match["known"])])
        moved = self.moved(match[0])
        if moved == Path(match[0]):
            return match[0]
        slashes = len(match[0]) - len(match[0].lstrip("/"))  # Those of file:///path stay.
        return "/" * slashes + str(moved).lstrip("/")


def _exchanged(path: Path, twins: Mapping[Path, Path]) -> Path:
    nearest = next((folder for folder in (path, *path.parents) if folder in twins), None)
    if nearest is None:
        return path
    return twins[nearest] / path.relative_to(nearest)


def script_text(path: Path) -> str:
    """Returns the text of a script or a small text file, or "" for anything else."""
    if not os.path.isfile(path) or path.stat().st_size > _MAX_SCRIPT:
        return ""
    content = path.read_bytes()
    return "" if b"\0" in content else os.fsdecode(content)


def own_text(path: Path) -> str:
    """Returns the same as `script_text`, but "" for a link, whose target is not the copy's to rewrite."""
    return "" if path.is_symlink() else script_text(path)


def replace_text(file: Path, text: str) -> None:
    """Puts a new file with the same mode in the place of the old, which may be read-only."""
    new = file.with_name(f"{file.name}.bee-new")
    new.write_bytes(os.fsencode(text))
    shutil.copymode(file, new)
    new.replace(file)
