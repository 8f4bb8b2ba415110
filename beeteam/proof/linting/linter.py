"""One linter of a project, and the line that runs it on a patch's files."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from beeteam.proof.test_files import is_test_file

# A test's input may be ill-formatted on purpose, and a tool that is handed a file often forgets its own exclusions.
_TEST_DATA = re.compile(r"(^|/)(testdata|fixtures?|__fixtures__|__snapshots__|tests?/(.+/)?(data|samples|cases))/")


@dataclass(frozen=True)
class Linter:
    command: str  # what the user is asked to allow, and what the report calls it
    line: str = ""  # what is run, if that is more than the command
    folder: str = ""  # where it is run, from the project's root
    takes: Literal["nothing", "files", "packages"] = "nothing"
    wants: str = ""  # a pattern for the paths that it is about, from `folder`
    skips: str = "(?!)"
    formats: bool = False  # What it rewrites is layout, and may go into the patch.
    warns: bool = False  # It exits with 0 although it complains.

    @property
    def name(self) -> str:
        if self.folder:
            return f"{self.command} (in {self.folder})"
        return self.command

    def concerns(self, path: str) -> bool:
        """Says whether a change to that path of the project is a reason to run it."""
        relative = posixpath.relpath(path, self.folder or ".")
        if relative.startswith("../") or re.search(self.skips, relative):
            return False
        if self.takes != "nothing" and _TEST_DATA.search(relative):
            return False
        if self.takes == "packages" and is_test_file(path):
            return False
        return bool(re.search(self.wants, relative))

    def line_for(self, root: Path, paths: Sequence[str]) -> str | None:
        """Returns the line to run in its folder of the copy at `root`, or None if none of the paths is there."""
        line = self.line or self.command
        folder = root / self.folder
        if self.takes == "nothing":
            return line
        present = [root / path for path in paths if (root / path).is_file() and not (root / path).is_symlink()]
        if self.takes == "packages":
            present = sorted({part for file in present for part in _with_its_callers(file, folder)})
        if not present:
            return None
        arguments = [f"./{path.relative_to(folder)}" for path in present]
        return f"{line} {shlex.join(arguments)}"


def _with_its_callers(file: Path, top: Path) -> list[Path]:
    """A changed signature shows in other files, so a type checker gets the whole package, or the modules beside it."""
    package = file
    while package.parent != top and (package.parent / "__init__.py").is_file():
        package = package.parent
    if package != file:
        return [package]
    return [file, *(other for other in file.parent.glob("*.py") if not is_test_file(other.name))]
