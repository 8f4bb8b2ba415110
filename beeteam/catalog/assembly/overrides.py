"""Applies the config's `agent_teams.roles`, which sets a model and an effort by role."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.catalog.assembly.draft import Draft
from beeteam.catalog.fields.model_names import UnknownModel, with_model
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.models import TeamFile
from beeteam.catalog.problems import Problem
from beeteam.catalog.spelling import did_you_mean
from beeteam.errors import Refusal
from beeteam.run.role import Role
from beeteam.store import config
from beeteam.text import one_line


def applied(draft: Draft, root: Path) -> dict[str, Role]:
    """Returns the recipe's roles with the config applied, each under the name by which the recipe calls it."""
    settings = _settings(root)
    roles = {}
    for key, listed in draft.roles.items():
        role = dataclasses.replace(listed.role, name=key)
        names = [key]
        if listed.entry:
            names += listed.entry.names
        name = next((name for name in names if name in settings), "")
        if name:
            wanted = settings[name]
            role = dataclasses.replace(role, effort=wanted.effort or role.effort)
            if wanted.model:
                try:
                    role = with_model(role, wanted.model)
                except UnknownModel as unknown:
                    draft.problems.append(_warning(root, name, unknown.cause, unknown.remedy))
        roles[key] = role
    return roles


def without_a_role(catalog: Catalog) -> list[Problem]:
    """Returns a warning for each entry that names no role and no member of a JSON team."""
    teams = [recipe.file for recipe in catalog.recipes.every if isinstance(recipe.file, TeamFile)]
    known = {*catalog.role_names(), *(member.key for team in teams for member in team.members)}
    return [
        _warning(catalog.root, name, "there is no such role.", did_you_mean(name, known) + "See: bee-team list")
        for name in _settings(catalog.root)
        if name not in known
    ]


def _settings(root: Path) -> dict[str, config.RoleSettings]:
    try:
        return {name.removeprefix(BUILT_IN): entry for name, entry in config.load(root).teams.roles.items()}
    except Refusal:
        return {}  # starting a run refuses a broken config, and the catalog can still be looked at


def _warning(root: Path, name: str, cause: str, remedy: str) -> Problem:
    cause = f"agent_teams.roles.{one_line(name, 60)}: {cause}"
    return Problem("schema", config.path(root), 1, cause, remedy, error=False, notice=True)
