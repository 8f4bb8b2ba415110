"""`bee-team validate`: checks recipes and agent files."""

from __future__ import annotations

import json
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.assembly import overrides
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.lookup import NotFound, look_up
from beeteam.catalog.problems import Problem, distinct
from beeteam.catalog.recipes import examine
from beeteam.catalog.validation import agent_files
from beeteam.cli.selection import project_root
from beeteam.text import count, one_line


def validate(options: Namespace) -> int:
    catalog = Catalog(project_root())
    problems = distinct(_of_all(catalog) if options.all else _of_one(catalog, options.name))
    errors = [problem for problem in problems if problem.error]
    warnings = [problem for problem in problems if not problem.error]
    if options.json:
        print(json.dumps({"errors": _rows(errors), "warnings": _rows(warnings)}, indent=2))
    else:
        for problem in errors + warnings:
            print(f"{'error' if problem.error else 'warning'} [{problem.check}] {one_line(problem.message)}")
        print(f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}.")
    return 1 if errors else 0


def _of_one(catalog: Catalog, name: str) -> list[Problem]:
    try:
        recipe = look_up(catalog, name)
    except NotFound as unknown:
        return [Problem("schema", catalog.root, 1, unknown.cause, unknown.remedy, True)]
    if isinstance(recipe, Path):
        # As with a recipe, the file that the user means may be a broken or an unapproved one of that name.
        others = [*catalog.roles.broken.get(name, []), *catalog.unapproved_roles(name)]
        own = [problem for problem in catalog.roles.problems if problem.path == recipe]
        return [*agent_files.check(recipe), *others, *own]
    examined = examine(catalog, recipe)
    entries = [listed.entry for listed in examined.draft.roles.values() if listed.entry] if examined.draft else []
    problems = [*examined.problems, *(problem for entry in entries for problem in agent_files.advice(entry))]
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
        *catalog.problems(),
        *(problem for _, entry in catalog.roles.every for problem in agent_files.advice(entry)),
        *overrides.without_a_role(catalog),
    ]


def _rows(problems: list[Problem]) -> list[dict[str, str]]:
    return [{"check": problem.check, "message": problem.message} for problem in problems]
