"""`bee-team validate`: checks recipes and agent files."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.assembly import overrides
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.lookup import NotFound, look_up
from beeteam.catalog.problems import Problem, distinct
from beeteam.catalog.reading import Recipe
from beeteam.catalog.recipes import examine
from beeteam.catalog.validation import agent_files
from beeteam.cli.selection import project_root
from beeteam.text import count, one_line


def validate(options: Namespace) -> int:
    """Prints the errors and warnings, and returns 1 if there is an error."""
    catalog = Catalog(project_root())
    problems = distinct(_of_all(catalog) if options.all else _of_one(catalog, options.name))
    errors = [problem for problem in problems if problem.error]
    warnings = [problem for problem in problems if not problem.error]
    if options.json:
        print(json.dumps({"errors": _rows(errors), "warnings": _rows(warnings)}, indent=2))
    else:
        for problem in errors + warnings:
            level = "error" if problem.error else "warning"
            print(f"{level} [{problem.category}] {one_line(problem.message)}")
        print(f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}.")
    return 1 if errors else 0


def _of_one(catalog: Catalog, name: str) -> list[Problem]:
    try:
        chosen = look_up(catalog, name)
    except NotFound as unknown:
        return [Problem("schema", catalog.root, 1, unknown.cause, unknown.remedy, error=True)]
    if isinstance(chosen, Path):
        return _of_role(catalog, name, chosen)
    return _of_recipe(catalog, name, chosen)


def _of_role(catalog: Catalog, name: str, path: Path) -> list[Problem]:
    # The file that the user means may be a broken or an unapproved one of that name.
    of_namesakes = [*catalog.roles.broken.get(name, []), *catalog.unapproved_roles(name)]
    in_catalog = [problem for problem in catalog.roles.problems if problem.path == path]
    return [*agent_files.validate(path), *of_namesakes, *in_catalog]


def _of_recipe(catalog: Catalog, name: str, recipe: Recipe) -> list[Problem]:
    examined = examine(catalog, recipe)
    problems = list(examined.problems)
    if examined.draft:
        for listed in examined.draft.roles.values():
            if listed.entry:
                problems += agent_files.advice(listed.entry)
    if name.startswith(BUILT_IN):
        return problems
    # The file that the user means may be a broken one, which another of its name has stepped in for.
    for other in catalog.recipes.every:
        if not other.file and name in (other.name, other.slug):
            problems += other.problems
    return problems + catalog.recipes.conflicts.get(recipe.name, [])


def _of_all(catalog: Catalog) -> list[Problem]:
    built_in = [catalog.recipe(BUILT_IN + name) for name in catalog.built_in_recipes]
    problems: list[Problem] = []
    for recipe in [*built_in, *catalog.recipes.every]:
        problems += examine(catalog, recipe).problems
    problems += catalog.problems()
    for _, entry in catalog.roles.every:
        problems += agent_files.advice(entry)
    return problems + overrides.without_a_role(catalog)


def _rows(problems: list[Problem]) -> list[dict[str, str]]:
    return [{"check": problem.category, "message": problem.message} for problem in problems]
