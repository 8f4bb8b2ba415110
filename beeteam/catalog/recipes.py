"""Turns a recipe's file and its roles into a ResolvedRecipe, running the six checks on the way."""

from __future__ import annotations

import dataclasses
import os
import re
from dataclasses import dataclass
from pathlib import Path

from beeteam.catalog import json_teams, markdown_recipes, role_checks, skill_conflicts, skills, sources, step_checks
from beeteam.catalog.draft import Draft, ListedRole
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.models import TeamFile
from beeteam.catalog.problems import Problem
from beeteam.catalog.reading import Recipe
from beeteam.catalog.roles import MODELS
from beeteam.errors import Refusal
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.role import Role

_FAMILIES = [model for model in MODELS if model != "inherit"]


@dataclass(frozen=True)
class Examined:
    problems: list[Problem]
    draft: Draft | None = None
    resolved: ResolvedRecipe | None = None  # None if there are errors

    def require_resolved(self) -> ResolvedRecipe:
        if self.resolved is None:
            raise Refusal("\n".join(problem.message for problem in self.problems if problem.error))
        return self.resolved


def load_recipe(root: Path, name: str) -> ResolvedRecipe:
    catalog = Catalog(root)
    recipe = catalog.recipe(name)
    resolved = examine(catalog, recipe).require_resolved()
    if name.startswith(BUILT_IN):
        return resolved
    # A broken file hides nothing, but its author should hear that it was passed over.
    passed_over = [
        p for other in catalog.recipes.every if other.file is None and other.slug == name for p in other.problems
    ]
    if recipe.source.origin != "built-in":
        passed_over += [problem for role in resolved.roles for problem in catalog.roles.broken.get(role, [])]
    return dataclasses.replace(resolved, notices=[f"Passed over: {problem.message}" for problem in passed_over[:3]])


def examine(catalog: Catalog, recipe: Recipe) -> Examined:
    if recipe.file is None or recipe.document is None:
        return Examined(recipe.problems)
    draft = Draft(recipe.document, problems=list(recipe.problems))
    if isinstance(recipe.file, TeamFile):
        json_teams.assemble(draft, recipe.file, catalog)
    else:
        markdown_recipes.assemble(draft, recipe.file, catalog, built_in=recipe.source.origin == "built-in")
    if draft.settings.get("plan_approval") and not draft.coordinator:  # Someone must judge the plans.
        markdown_recipes.find_coordinator(draft, catalog)
    step_checks.check_quick(draft)
    roles = {name: _spawnable(draft, listed) for name, listed in draft.roles.items()}
    workspace = _workspace(draft, catalog.root)
    _find_skills(draft, catalog.root)
    role_checks.tool_overlap(draft)
    skill_conflicts.check(draft)
    role_checks.role_coherence(draft)
    problems = list({problem.message: problem for problem in draft.problems}.values())
    if any(problem.error for problem in problems):
        return Examined(problems, draft)
    resolved = ResolvedRecipe(
        **{**draft.settings, "workspace": workspace},
        steps=draft.steps,
        roles=roles,
        coordinator=draft.coordinator,
        gates=draft.gates,
        contract=recipe.document.body,
        trusted=recipe.source.trusted,
        skills={skill: skills.excerpt(skill) for skill in skills.SECTIONS},
        role_skills={name: document.body for name, document in draft.skills.items()},
    )
    return Examined(problems, draft, resolved)


def _warn_of_role(draft: Draft, listed: ListedRole, field: str, cause: str, remedy: str) -> None:
    """At the role's own file, unless the team's file gave the value."""
    file = listed.definition
    if file and not (field == "model" and file.fields.get(field) != listed.role.model):
        draft.problems.append(Problem("schema", file.path, file.line_of(field), cause, remedy, False))
    else:
        draft.warn("schema", (*listed.at, field), cause, remedy)


def _spawnable(draft: Draft, listed: ListedRole) -> Role:
    given = listed.role.model
    family = next((word for word in re.findall("[a-z]+", given.lower()) if word in _FAMILIES), "")
    if given.lower() not in (family, "inherit"):
        used = family or "the lead's model"
        cause = f'the client\'s spawn takes only a model family, so {used} is used for "{given}".'
        _warn_of_role(draft, listed, "model", cause, f"Write {', '.join(_FAMILIES)} or inherit.")
    return dataclasses.replace(listed.role, model=family)


def _find_skills(draft: Draft, root: Path) -> None:
    for name, listed in draft.roles.items():
        for skill in listed.role.skills:
            if skill in draft.skills or skills.built_in(skill):
                continue
            if document := skills.find_skill(root, skill):
                draft.skills[skill] = document
            else:
                cause = f'the skill "{skill}" of role "{name}" is not found, and is left out of its brief.'
                _warn_of_role(draft, listed, "skills", cause, f"Add .claude/skills/{skill}/SKILL.md, or remove it.")


def _workspace(draft: Draft, root: Path) -> str:
    given = draft.settings.get("workspace")
    if not given:
        return ""
    base = sources.mission_repo(root) or root
    folder = base / os.path.expanduser(given)
    if not os.path.isdir(folder):
        draft.error(
            "schema", ("workspace",), f"the workspace {folder} is not a folder.", f"Give one relative to {base}"
        )
        return ""
    folder = folder.resolve()
    if not (any(folder.is_relative_to(top.resolve()) for top in (root, base)) or (folder / ".git").exists()):
        cause = f"the workspace {folder} is outside the project and the mission repo, and is not a git checkout."
        draft.error("schema", ("workspace",), cause, "Name a folder inside one of them, or a checkout.")
    return str(folder)
