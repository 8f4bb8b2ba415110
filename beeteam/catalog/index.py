"""The catalog: which file each name stands for. Nothing is read until a name needs it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from beeteam.catalog import sources
from beeteam.catalog.frontmatter import NotFrontmatter
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.reading import Recipe, read_recipe
from beeteam.catalog.roles import RoleEntry, read_role
from beeteam.catalog.skills import PLUGIN_ROOT
from beeteam.catalog.sources import Source
from beeteam.catalog.spelling import did_you_mean
from beeteam.errors import Refusal

BUILT_IN = "team:"
_RECIPES = PLUGIN_ROOT / "recipes"


@dataclass
class UserRoles:
    named: dict[str, tuple[Source, RoleEntry]] = field(default_factory=dict)
    broken: dict[str, list[Problem]] = field(default_factory=dict)  # by the file's stem
    problems: list[Problem] = field(default_factory=list)


@dataclass
class UserRecipes:
    named: dict[str, Recipe] = field(default_factory=dict)
    every: list[Recipe] = field(default_factory=list)  # with the broken and the hidden
    conflicts: dict[str, list[Problem]] = field(default_factory=dict)


class Catalog:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.built_in_recipes = {path.parent.name: path for path in sorted(_RECIPES.glob("teams/*/team.md"))}
        self.built_in_roles = {path.stem: path for path in sorted(_RECIPES.glob("roles/*.md"))}

    @cached_property
    def roles(self) -> UserRoles:
        found = UserRoles()
        for source in sources.role_files(self.root):
            if source.origin == "built-in":
                continue
            try:
                entry = read_role(source.path)
            except NotFrontmatter as notes:
                found.broken.setdefault(source.path.stem, list(notes.problems))  # may be a README: no warning
                continue
            except Broken as broken:
                found.broken.setdefault(source.path.stem, list(broken.problems))
                found.problems += broken.problems
                continue
            name, line = entry.role.name, entry.document.line_of
            found.problems += entry.warnings
            if name.startswith(BUILT_IN):
                found.problems.append(_reserved(name, source.path, line("name"), self.built_in_roles))
            elif name in found.named:
                found.problems.append(_hidden("role", name, source.path, line("name"), found.named[name][0].path))
            else:
                found.named[name] = (source, entry)
        return found

    @cached_property
    def recipes(self) -> UserRecipes:
        found = UserRecipes()
        found.every = [read_recipe(source) for source in sources.recipe_files(self.root) if source.origin != "built-in"]
        for recipe in found.every:
            if not (recipe.file and recipe.document):
                continue
            name, path, line = recipe.name, recipe.source.path, recipe.document.line_of
            if name.startswith(BUILT_IN):
                conflict = _reserved(name, path, line("name"), self.built_in_recipes)
            elif name in found.named:
                conflict = _hidden("recipe", name, path, line("name"), found.named[name].source.path)
            elif name in self.built_in_recipes and recipe.source.origin == "project":
                conflict = _hidden("recipe", name, path, line("name"), self.built_in_recipes[name])
            else:
                found.named[name] = recipe
                continue
            found.conflicts.setdefault(name, []).append(conflict)
        return found

    def recipe_names(self) -> list[str]:
        return [*(BUILT_IN + name for name in self.built_in_recipes), *self.recipes.named]

    def role_names(self) -> list[str]:
        return [*self.built_in_roles, *self.roles.named]

    def find_recipe(self, name: str) -> Recipe | None:
        """A broken file is found last, so that it hides nothing and still tells what is wrong with it."""
        bare = name.removeprefix(BUILT_IN)
        if bare == name and name in self.recipes.named:
            return self.recipes.named[name]
        if bare in self.built_in_recipes:
            return read_recipe(Source(self.built_in_recipes[bare], "built-in", True))
        if bare != name:
            return None
        return next((recipe for recipe in self.recipes.every if name in (recipe.name, recipe.slug)), None)

    def recipe(self, name: str) -> Recipe:
        found = self.find_recipe(name)
        if found is None:
            hint = did_you_mean(name.removeprefix(BUILT_IN), [*self.built_in_recipes, *self.recipes.named])
            raise Refusal(f'There is no recipe "{name}". {hint}See: bee-team list')
        return found

    def recipe_at(self, path: Path) -> Recipe:
        path = path.resolve()
        known = (source for source in sources.recipe_files(self.root) if source.path.resolve() == path)
        return read_recipe(next(known, Source(path, "project", False)))

    def role(self, name: str, origins: tuple[str, ...] = ("mission", "global", "project")) -> RoleEntry | None:
        """The user's role from one of these origins, else the built-in."""
        bare = name.removeprefix(BUILT_IN)
        if origins and bare == name and name in self.roles.named:
            source, entry = self.roles.named[name]
            if source.origin in origins:
                return entry
        return read_role(self.built_in_roles[bare]) if bare in self.built_in_roles else None


def _hidden(kind: str, name: str, path: Path, line: int, winner: Path) -> Problem:
    cause = f'the {kind} "{name}" is also defined in {winner}, which wins.'
    return Problem("members", path, line, cause, "Rename or remove one of them.", False)


def _reserved(name: str, path: Path, line: int, built_ins: dict[str, Path]) -> Problem:
    winner = built_ins.get(name.removeprefix(BUILT_IN), _RECIPES)
    cause = f'"{name}" is ignored: names that start with {BUILT_IN} are kept for built-ins ({winner}).'
    return Problem("members", path, line, cause, "Rename it.", False)
