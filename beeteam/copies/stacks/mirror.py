"""Makes folders of links in a copy, and turns what leads into the project towards the copy."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_MAX_SCRIPT = 1 << 20


@dataclass(frozen=True)
class Mirror:
    project: Path  # the top of the user's repository
    copy: Path
    notes: Path  # beside the copy, for files of our own

    def inside(self, path: str | Path) -> Path | None:
        """The path from the top of the project, if it lies there, by whichever links the project is reached."""
        plain = Path(os.path.normpath(path))
        if plain.is_absolute():
            for folder in [*reversed(plain.parents), plain]:
                if (real := Path(os.path.realpath(folder))).is_relative_to(self.project):
                    return real.relative_to(self.project) / plain.relative_to(folder)
        return None

    def moved(self, path: str) -> str:
        """The same path in the copy, if it lies in the project."""
        relative = self.inside(path)
        return str(self.copy / relative) if relative else path

    def rewrite(self, text: str) -> str:
        """The text with each path into the project leading into the copy."""
        text = re.sub(rf"(?<![\w.-]){re.escape(str(self.project))}(?![\w.-])", lambda _: "\0", text)
        text = re.sub(r"(?<![\w.\0/-])(?:/+[\w.@+~-]+)+", lambda found: self.moved(found[0]), text)
        return text.replace("\0", str(self.copy))

    def link(self, source: Path, target: Path) -> None:
        """Links to `source`, or where that is a link to the project's own files, to those of the copy."""
        own = self.linked_code(source)
        target.symlink_to(self.copy / own if own else os.path.realpath(source))

    def linked_code(self, path: Path) -> Path | None:
        """For a link among the dependencies that leads to the project's own code, where that code is."""
        relative = self.inside(os.path.realpath(path)) if path.is_symlink() else None
        return relative if relative and {"node_modules", "site-packages"}.isdisjoint(relative.parts) else None

    def script(self, source: Path, target: Path, text: str) -> None:
        target.write_bytes(os.fsencode(text))
        shutil.copymode(source, target)

    def mend_links(self, paths: Iterable[str]) -> dict[str, str]:
        """Points the copy's own links where they should lead from there. Returns each that changed, and its target."""
        mended = {}
        for path in paths:
            link = self.copy / path
            written = os.readlink(link)
            meant = os.path.normpath(os.path.join((self.project / path).parent, written))
            if os.path.normpath(link.parent / written) != (target := self.moved(meant)):
                link.unlink()
                link.symlink_to(target)
                mended[str(link)] = target
        return mended


def children(source: Path, target: Path) -> list[tuple[Path, Path]]:
    """Makes the folder `target`, and pairs each entry of `source` that it lacks with its path there."""
    target.mkdir(parents=True, exist_ok=True)
    return [(child, target / child.name) for child in source.iterdir() if not os.path.lexists(target / child.name)]


def script_text(path: Path) -> str:
    """The text of a script or a small text file, or "" for anything else."""
    if not path.is_file() or path.stat().st_size > _MAX_SCRIPT:
        return ""
    content = path.read_bytes()
    return "" if b"\0" in content else os.fsdecode(content)
