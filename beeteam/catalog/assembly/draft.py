"""A recipe with its roles looked up: what both formats become, and what validation reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from beeteam.catalog.problems import Problem
from beeteam.catalog.reading import AnyDocument
from beeteam.catalog.roles import RoleEntry
from beeteam.catalog.syntax.frontmatter import Document
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.run.recipe import Gate, Step
from beeteam.run.role import Role


@dataclass(frozen=True)
class ListedRole:
    """A role as one recipe lists it."""

    role: Role
    at: Keys  # where the recipe's file names it
    coordinates: bool = False
    specialist: bool = False
    entry: RoleEntry | None = None  # None for a member of a JSON team that has no role's file


@dataclass
class Draft:
    """A recipe while it is being assembled and validated, with the problems found so far."""

    document: AnyDocument
    topology: str = ""  # empty if the recipe has its own steps
    roles: dict[str, ListedRole] = field(default_factory=dict)
    coordinator: str = ""
    hint: str = ""  # the coordinator that the file names
    steps: list[Step] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # fields of the ResolvedRecipe
    skills: dict[str, Document] = field(default_factory=dict)  # those that roles name, but for the plugin's own
    problems: list[Problem] = field(default_factory=list)

    def error(self, category: str, at: Keys, cause: str, remedy: str) -> None:
        """Adds an error, at the line of these keys in the recipe's file."""
        line = self.document.line_of(*at)
        self.problems.append(Problem(category, self.document.path, line, cause, remedy, error=True))

    def warn(self, category: str, at: Keys, cause: str, remedy: str) -> None:
        """Adds a warning, at the line of these keys in the recipe's file."""
        line = self.document.line_of(*at)
        self.problems.append(Problem(category, self.document.path, line, cause, remedy, error=False))
