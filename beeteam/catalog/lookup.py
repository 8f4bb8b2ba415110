"""Works out whether a name or a path on the command line stands for a recipe or for a role."""

from __future__ import annotations

import os
from pathlib import Path

from beeteam.catalog import sources
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.problems import Broken
from beeteam.catalog.reading import Recipe, read_recipe
from beeteam.catalog.sources import Source
from beeteam.catalog.spelling import did_you_mean, folded
from beeteam.catalog.syntax import frontmatter
from beeteam.errors import Refusal

_ONLY_IN_RECIPES = {"roles", "steps", "topology", "lead"}


class NotFound(Refusal):
    """No recipe or role has the name that the user gave."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.remedy = remedy


def look_up(catalog: Catalog, name: str) -> Recipe | Path:
    """Returns a recipe, or the file of a role. A recipe wins over a role of its name."""
    if os.path.exists(name) and (os.sep in name or name.lower().endswith((".md", ".json"))):
        return _at(catalog, Path(os.path.abspath(name)))
    recipe = catalog.find_recipe(name)
    if recipe:
        return recipe
    entry = catalog.role(name)
    if entry:
        return entry.document.path
    if name in catalog.roles.broken:
        return catalog.roles.broken[name][0].path
    known = [*catalog.built_in_recipes, *catalog.recipes.named, *catalog.role_names()]
    hint = did_you_mean(name.removeprefix(BUILT_IN), known)
    raise NotFound(f'There is no recipe or role "{name}".', f"{hint}See: bee-team list")


def _at(catalog: Catalog, path: Path) -> Recipe | Path:
    if os.path.isdir(path):
        path = next(iter(sources.recipe_files_in(path)), path / "team.md")
    for source in sources.recipe_files(catalog.root):
        if sources.real(source.path) == sources.real(path):
            return read_recipe(source)
    if _is_agent_file(path):
        return path
    return read_recipe(Source(path, "project", trusted=False))


def _is_agent_file(path: Path) -> bool:
    if path.suffix.lower() == ".json" or path.name.lower() == "team.md":
        return False
    if path.parent.name in ("agents", "roles"):
        return True
    try:
        return not _ONLY_IN_RECIPES & set(map(folded, frontmatter.read(path).fields))
    except Broken:
        return True  # either reader says the same of it
