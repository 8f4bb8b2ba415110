"""The catalog: which file each name stands for. Nothing is read until a name needs it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from beeteam.catalog import sources
from beeteam.catalog.models import RecipeFile
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.reading import AnyDocument, Recipe, read_recipe
from beeteam.catalog.replacements import Replacement, with_skills
from beeteam.catalog.roles import RoleEntry, read_role
from beeteam.catalog.skills import PLUGIN_ROOT
from beeteam.catalog.sources import Source
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.syntax.frontmatter import NotFrontmatter
from beeteam.errors import Refusal
from beeteam.store import approvals

BUILT_IN = "team:"
_ALL_ORIGINS = ("mission", "global", "project", "user")
_RECIPES = PLUGIN_ROOT / "recipes"


@dataclass
class UserRoles:
    """The roles that are not built in, and what is wrong with their files."""

    named: dict[str, tuple[Source, RoleEntry]] = field(default_factory=dict)
    by_file: dict[str, tuple[Source, RoleEntry]] = field(default_factory=dict)  # by the file's stem
    every: list[tuple[Source, RoleEntry]] = field(default_factory=list)  # with the hidden and the unapproved
    broken: dict[str, list[Problem]] = field(default_factory=dict)  # by the file's stem
    problems: list[Problem] = field(default_factory=list)
    replacements: list[Replacement] = field(default_factory=list)


@dataclass
class UserRecipes:
    """The recipes that are not built in, and the conflicts between their names."""

    named: dict[str, Recipe] = field(default_factory=dict)
    every: list[Recipe] = field(default_factory=list)  # with the broken and the hidden
    conflicts: dict[str, list[Problem]] = field(default_factory=dict)
    replacements: list[Replacement] = field(default_factory=list)


class Catalog:
    """Finds a project's recipes and roles by name, in the order of precedence."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.built_in_recipes = {path.parent.name: path for path in sorted(_RECIPES.glob("teams/*/team.md"))}
        self.built_in_roles = {path.stem: path for path in sorted(_RECIPES.glob("roles/*.md"))}

    @cached_property
    def roles(self) -> UserRoles:
        """Reads every role's file that is not built in."""
        roles = UserRoles()
        for source in sources.role_files(self.root):
            if source.origin == "built-in":
                continue
            try:
                entry = read_role(source.path)
            except NotFrontmatter as notes:
                roles.broken.setdefault(source.path.stem, list(notes.problems))  # may be a README: no warning
                continue
            except Broken as broken:
                roles.broken.setdefault(source.path.stem, list(broken.problems))
                roles.problems += broken.problems
                continue
            roles.problems += entry.warnings
            self._add_role(roles, source, entry)
        return roles

    def _add_role(self, roles: UserRoles, source: Source, entry: RoleEntry) -> None:
        name, stem = entry.names
        if name.startswith(BUILT_IN):
            roles.problems.append(_reserved(name, entry.document, self.built_in_roles))
            return
        roles.every.append((source, entry))
        replacements = [
            Replacement("role", taken, self.built_in_roles[taken], with_skills(self.root, [entry]))
            for taken in dict.fromkeys(entry.names)
            if source.needs_approval and taken in self.built_in_roles
        ]
        roles.replacements += replacements
        withheld = {replacement.name: replacement.warning for replacement in self._unapproved(replacements)}
        roles.problems += withheld.values()
        if stem not in withheld:
            roles.by_file.setdefault(stem, (source, entry))
        if name in withheld:
            return
        if name in roles.named:
            roles.problems.append(_hidden("role", name, entry.document, roles.named[name][0].path))
        else:
            roles.named[name] = (source, entry)

    @cached_property
    def recipes(self) -> UserRecipes:
        """Reads every recipe's file that is not built in."""
        recipes = UserRecipes()
        recipes.every = [
            read_recipe(source) for source in sources.recipe_files(self.root) if source.origin != "built-in"
        ]
        for recipe in recipes.every:
            if not (recipe.file and recipe.document):
                continue
            name = recipe.name
            replacement = self._replacement(recipe)
            if replacement:
                recipes.replacements.append(replacement)
            if name.startswith(BUILT_IN):
                conflict = _reserved(name, recipe.document, self.built_in_recipes)
            elif name in recipes.named:
                conflict = _hidden("recipe", name, recipe.document, recipes.named[name].source.path)
            elif name in self.built_in_recipes and recipe.source.origin == "project":
                conflict = replace(_hidden("recipe", name, recipe.document, self.built_in_recipes[name]), notice=True)
            elif replacement and not self.is_approved(replacement):
                conflict = replacement.warning
            else:
                recipes.named[name] = recipe
                continue
            recipes.conflicts.setdefault(name, []).append(conflict)
        return recipes

    def _replacement(self, recipe: Recipe) -> Replacement | None:
        """Returns what the user must approve for this recipe to replace a built-in one, if it would.

        That covers every role that the repository could give the recipe, so adding one ends an approval too.
        """
        built_in = self.built_in_recipes.get(recipe.name)
        if not (built_in and recipe.source.needs_approval and recipe.document and isinstance(recipe.file, RecipeFile)):
            return None
        listed = {*recipe.file.roles, *recipe.file.on_demand}
        used = [entry for source, entry in self.roles.every if not source.trusted and listed & set(entry.names)]
        return Replacement("recipe", recipe.name, built_in, [recipe.document, *with_skills(self.root, used)])

    @property
    def replacements(self) -> list[Replacement]:
        """Returns all that the repository would replace, approved or not."""
        return [*self.recipes.replacements, *self.roles.replacements]

    def is_approved(self, replacement: Replacement) -> bool:
        """Returns whether the user has approved the replacement's files as they are now."""
        return replacement.fingerprint in approvals.approved_replacements(self.root)

    def unapproved_replacements(self) -> list[Replacement]:
        """Returns the replacements that wait for the user's approval."""
        return self._unapproved(self.replacements)

    def unapproved_roles(self, name: str) -> list[Problem]:
        """Returns a warning for each role of the repository that would go by this name once it is approved."""
        namesakes = [replacement for replacement in self.roles.replacements if replacement.name == name]
        return [replacement.warning for replacement in self._unapproved(namesakes)]

    def _unapproved(self, replacements: list[Replacement]) -> list[Replacement]:
        return [replacement for replacement in replacements if not self.is_approved(replacement)]

    def problems(self) -> list[Problem]:
        """Returns the problems that reading the user's files found. Whole recipes are not validated here."""
        problems: list[Problem] = []
        for conflicts in self.recipes.conflicts.values():
            problems += conflicts
        for recipe in self.recipes.every:
            problems += recipe.problems
        return problems + self.roles.problems

    def recipe_names(self) -> list[str]:
        """Returns the name of each usable recipe, the built-in ones with their prefix."""
        return [*(BUILT_IN + name for name in self.built_in_recipes), *self.recipes.named]

    def role_names(self) -> list[str]:
        """Returns every name by which a recipe may call a role."""
        return [*self.built_in_roles, *{**self.roles.named, **self.roles.by_file}]

    def find_recipe(self, name: str) -> Recipe | None:
        """Returns the user's recipe of that name, else the built-in one, else None.

        A broken file is found last, so that it hides nothing and still tells what is wrong with it.
        """
        bare = name.removeprefix(BUILT_IN)
        if bare == name and name in self.recipes.named:
            return self.recipes.named[name]
        if bare in self.built_in_recipes:
            return read_recipe(Source(self.built_in_recipes[bare], "built-in", trusted=True))
        if bare != name:
            return None
        return next((recipe for recipe in self.recipes.every if name in (recipe.name, recipe.slug)), None)

    def recipe(self, name: str) -> Recipe:
        """Returns the recipe of that name. Raises Refusal, with the nearest name, if there is none."""
        recipe = self.find_recipe(name)
        if recipe is None:
            hint = did_you_mean(name.removeprefix(BUILT_IN), [*self.built_in_recipes, *self.recipes.named])
            raise Refusal(f'There is no recipe "{name}". {hint}See: bee-team list')
        return recipe

    def role(self, name: str, origins: tuple[str, ...] = _ALL_ORIGINS) -> RoleEntry | None:
        """Returns the user's role of that name or file name from one of these origins, else the built-in."""
        bare = name.removeprefix(BUILT_IN)
        if bare == name:
            for source, entry in filter(None, (self.roles.named.get(name), self.roles.by_file.get(name))):
                if source.origin in origins:
                    return entry
        if bare in self.built_in_roles:
            return read_role(self.built_in_roles[bare])
        return None


def _hidden(kind: str, name: str, file: AnyDocument, winner: Path) -> Problem:
    cause = f'the {kind} "{name}" is also defined in {winner}, which wins.'
    return Problem("members", file.path, file.line_of("name"), cause, "Rename one of them.", error=False)


def _reserved(name: str, file: AnyDocument, built_ins: dict[str, Path]) -> Problem:
    winner = built_ins.get(name.removeprefix(BUILT_IN), _RECIPES)
    cause = f'"{name}" is ignored: names that start with {BUILT_IN} are kept for built-ins ({winner}).'
    return Problem("members", file.path, file.line_of("name"), cause, "Rename it.", error=False)
