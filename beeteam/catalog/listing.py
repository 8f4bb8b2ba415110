"""What the catalog holds, for `bee-team list` and /team:list."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from beeteam.catalog.assembly import overrides
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.problems import distinct
from beeteam.catalog.roles import read_role
from beeteam.text import count, one_line, table

_MOST_SHOWN = 3  # warnings


def listing(root: Path) -> dict[str, Any]:
    """Returns the recipes, the roles and the warnings, in the form that --json prints."""
    catalog = Catalog(root)
    recipes = {name: catalog.recipe(name) for name in catalog.recipe_names()}
    roles = [(BUILT_IN + name, "built-in", read_role(path)) for name, path in catalog.built_in_roles.items()]
    roles += [(name, source.origin, entry) for name, (source, entry) in catalog.roles.named.items()]
    unapproved = [replacement.warning for replacement in catalog.unapproved_replacements()]
    problems = distinct([*unapproved, *catalog.problems(), *overrides.without_a_role(catalog)])
    return {
        "recipes": [
            _row(name, recipe.source.path, recipe.source.origin, recipe.file.description if recipe.file else "")
            for name, recipe in recipes.items()
        ],
        "roles": [_row(name, entry.document.path, origin, entry.role.description) for name, origin, entry in roles],
        "warnings": [problem.message for problem in problems],
    }


def _row(name: str, path: Path, origin: str, description: str) -> dict[str, str]:
    return {"name": name, "source": str(path), "origin": origin, "description": description}


def listing_text(root: Path) -> str:
    """Returns the listing as two tables, followed by the first few warnings."""
    listed = listing(root)
    parts = []
    for kind in ("recipes", "roles"):
        rows: list[tuple[str, ...]] = [
            (one_line(row["name"], 60), row["origin"], one_line(row["description"], 80)) for row in listed[kind]
        ]
        parts.append(f"{kind.title()}\n{table(rows, '  ')}")
    warnings = listed["warnings"]
    if warnings:
        heading = count(len(warnings), "warning")
        if len(warnings) > _MOST_SHOWN:
            heading += f", of which these are the first {_MOST_SHOWN}. See all: bee-team validate --all"
        parts.append("\n  ".join([heading, *(one_line(warning, 800) for warning in warnings[:_MOST_SHOWN])]))
    return "\n\n".join([*parts, "Run one: /team:run NAME TASK. Look closer: bee-team describe NAME"])
