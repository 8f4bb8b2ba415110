"""`bee-team validate`: checks recipes."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.problems import Problem
from beeteam.catalog.reading import Recipe
from beeteam.catalog.recipes import examine
from beeteam.cli.selection import project_root
from beeteam.errors import Refusal
from beeteam.text import count, one_line


def validate(options: Namespace) -> int:
    catalog = Catalog(project_root())
    problems = _of_all(catalog) if options.all else _of_one(catalog, options.name)
    problems = list({problem.message: problem for problem in problems}.values())
    errors = [problem for problem in problems if problem.error]
    warnings = [problem for problem in problems if not problem.error]
    if options.json:
        print(json.dumps({"errors": _rows(errors), "warnings": _rows(warnings)}, indent=2))
    else:
        for problem in errors + warnings:
            print(f"{'error' if problem.error else 'warning'} [{problem.check}] {one_line(problem.message)}")
        print(f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}.")
    return 1 if errors else 0


def _is_path(name: str) -> bool:
    return os.path.exists(name) and (os.sep in name or name.lower().endswith((".md", ".json")))


def _chosen(catalog: Catalog, name: str) -> Recipe:
    if not _is_path(name):
        return catalog.recipe(name)
    return catalog.recipe_at(Path(name, "team.md") if os.path.isdir(name) else Path(name))


def _of_one(catalog: Catalog, name: str) -> list[Problem]:
    try:
        recipe = _chosen(catalog, name)
    except Refusal as unknown:
        cause, _, remedy = str(unknown).partition('". ')
        return [Problem("schema", catalog.root, 1, f'{cause}".', remedy, True)]
    problems = examine(catalog, recipe).problems
    if name.startswith(BUILT_IN):
        return problems
    # The file that the user means may be a broken one, which another of its name has stepped in for.
    broken = (other for other in catalog.recipes.every if not other.file and name in (other.name, other.slug))
    conflicts = catalog.recipes.conflicts.get(recipe.name, [])
    return [*problems, *(problem for other in broken for problem in other.problems), *conflicts]


def _of_all(catalog: Catalog) -> list[Problem]:
    recipes = [*(catalog.recipe(BUILT_IN + name) for name in catalog.built_in_recipes), *catalog.recipes.every]
    return [
        *(problem for recipe in recipes for problem in examine(catalog, recipe).problems),
        *(problem for conflicts in catalog.recipes.conflicts.values() for problem in conflicts),
        *catalog.roles.problems,
    ]


def _rows(problems: list[Problem]) -> list[dict[str, str]]:
    return [{"check": problem.check, "message": problem.message} for problem in problems]
