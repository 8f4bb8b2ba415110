"""A recipe with its roles looked up: what both formats become, and what the checks read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from beeteam.catalog.frontmatter import Document
from beeteam.catalog.problems import Problem
from beeteam.catalog.reading import AnyDocument, Keys
from beeteam.run.recipe import Gate, Step
from beeteam.run.role import Role


@dataclass(frozen=True)
class Member:
    role: Role
    at: Keys  # where the file names it
    coordinates: bool = False
    specialist: bool = False
    definition: Document | None = None  # the role's file


@dataclass
class Team:
    document: AnyDocument
    topology: str = ""  # empty if the recipe has its own steps
    members: dict[str, Member] = field(default_factory=dict)
    lead: str = ""
    hint: str = ""  # the lead that the file names
    steps: list[Step] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # fields of the plan
    skills: dict[str, Document] = field(default_factory=dict)  # those that roles name, but for the plugin's own
    problems: list[Problem] = field(default_factory=list)

    def error(self, check: str, at: Keys, cause: str, remedy: str) -> None:
        self.problems.append(Problem(check, self.document.path, self.document.line_of(*at), cause, remedy, True))

    def warn(self, check: str, at: Keys, cause: str, remedy: str) -> None:
        self.problems.append(Problem(check, self.document.path, self.document.line_of(*at), cause, remedy, False))

    def need_two(self, at: Keys, size: int) -> None:
        if size < 2:
            self.error("members", at, f"a team needs at least two members, and this has {size}.", "Add a member.")
