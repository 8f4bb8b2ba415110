"""A recipe with its roles looked up: what both formats become, and what the checks read."""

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

    def error(self, check: str, at: Keys, cause: str, remedy: str) -> None:
        self.problems.append(Problem(check, self.document.path, self.document.line_of(*at), cause, remedy, True))

    def warn(self, check: str, at: Keys, cause: str, remedy: str) -> None:
        self.problems.append(Problem(check, self.document.path, self.document.line_of(*at), cause, remedy, False))
