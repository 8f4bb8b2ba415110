"""What is wrong with a file of the catalog, where, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.text import one_line, printable

MANUAL = "See docs/recipes.md."
MOST_ERRORS = 50  # about the fields of one file


@dataclass(frozen=True)
class Problem:
    """An error or a warning about one line of a file."""

    category: str  # such as schema, members or topology; `validate --json` calls it "check"
    path: Path
    line: int
    cause: str
    remedy: str
    error: bool
    notice: bool = False  # a warning that is also given when a run starts

    @property
    def message(self) -> str:
        return printable(f"{self.path}:{self.line}: {self.cause} {self.remedy}".rstrip())


def field_path(keys: Iterable[str | int]) -> str:
    """Returns a nested field's name as messages give it: steps[1].after."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{one_line(key, 60)}" for key in keys).lstrip(".")


def distinct(problems: Iterable[Problem]) -> list[Problem]:
    """Returns the problems without those that repeat a message."""
    return list({problem.message: problem for problem in problems}.values())


class Broken(Refusal):
    """A file that cannot be used as it is."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(problem.message for problem in self.problems))

    @classmethod
    def at(cls, path: Path, line: int, cause: str, remedy: str) -> Broken:
        """Returns the error for a single problem at this line."""
        return cls([Problem("schema", path, line, cause, remedy, error=True)])
