"""What is wrong with a file of the catalog, where, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.text import printable


@dataclass(frozen=True)
class Problem:
    check: str
    path: Path
    line: int
    cause: str
    remedy: str
    error: bool

    @property
    def message(self) -> str:
        return printable(f"{self.path}:{self.line}: {self.cause} {self.remedy}".rstrip())


class Broken(Refusal):
    """A file that cannot be used as it is."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(problem.message for problem in self.problems))

    @classmethod
    def at(cls, path: Path, line: int, cause: str, remedy: str) -> Broken:
        return cls([Problem("schema", path, line, cause, remedy, error=True)])
