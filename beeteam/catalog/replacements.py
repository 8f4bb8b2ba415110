"""A repository's recipes and roles that would replace built-in ones, and the content that an approval covers."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from beeteam.catalog import skills
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.reading import AnyDocument
from beeteam.catalog.roles import RoleEntry


@dataclass(frozen=True)
class Replacement:
    """A recipe or a role of the repository that takes a built-in one's place, once the user approves it."""

    kind: str  # "recipe" or "role"
    name: str
    built_in: Path
    documents: list[AnyDocument]  # the replacing file, then the roles and skills that it uses

    @property
    def fingerprint(self) -> str:
        """Returns a hash that changes with the content of any document, but not with its line ends."""
        content = [self.kind, self.name, *([document.fields, document.body] for document in self.documents)]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    @property
    def warning(self) -> Problem:
        file = self.documents[0]
        cause = (
            f'this file would replace the built-in {self.kind} "{self.name}" ({self.built_in}), and is not used, since '
            "you have not approved it as it is now."
        )
        remedy = "Read it, then run: bee-team approve"
        return Problem("members", file.path, file.line_of("name"), cause, remedy, error=False, notice=True)


def with_skills(root: Path, entries: Iterable[RoleEntry]) -> list[AnyDocument]:
    """Returns each role's file, followed by those of its skills that are not the plugin's own."""
    documents: list[AnyDocument] = []
    for entry in entries:
        documents.append(entry.document)
        for name in entry.role.skills:
            try:
                if skills.built_in(name):
                    continue
                skill = skills.find_skill(root, name)
            except Broken:
                continue  # no run starts with it, and mending it changes the fingerprint
            if skill:
                documents.append(skill)
    return documents
