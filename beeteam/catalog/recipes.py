"""Turns a recipe's file and its roles into a ResolvedRecipe, running the six checks on the way."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path

from beeteam.catalog import skills, sources
from beeteam.catalog.assembly import json_teams, markdown_recipes, overrides
from beeteam.catalog.assembly.draft import Draft
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.models import TeamFile
from beeteam.catalog.problems import Problem, distinct
from beeteam.catalog.reading import Recipe
from beeteam.catalog.validation import role_rules, skill_conflicts, step_rules
from beeteam.errors import Refusal
from beeteam.run.recipe import ResolvedRecipe
from beeteam.text import count

_MOST_NOTICES = 3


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
    examined = examine(catalog, recipe)
    resolved = examined.require_resolved()
    by_bare_name = not name.startswith(BUILT_IN)
    warnings = [*(catalog.recipes.conflicts.get(name, []) if by_bare_name else []), *examined.problems]
    notices = [problem.message for problem in warnings if problem.notice]
    if by_bare_name:
        notices += [f"Passed over: {problem.message}" for problem in _passed_over(catalog, name, recipe, resolved)]
    if more := len(notices[_MOST_NOTICES:]):
        notices[_MOST_NOTICES:] = [f"{count(more, 'more warning')}. See: bee-team validate --all"]
    return dataclasses.replace(resolved, notices=notices)


def _passed_over(catalog: Catalog, name: str, recipe: Recipe, resolved: ResolvedRecipe) -> list[Problem]:
    """The errors of broken files that would have been used. Such a file hides nothing, but its author should know."""
    broken = [other.problems for other in catalog.recipes.every if other.file is None and other.slug == name]
    if recipe.source.origin != "built-in":
        broken += [catalog.roles.broken.get(role, []) for role in resolved.roles]
    return [problem for problems in broken for problem in problems if problem.error]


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
    step_rules.check_quick(draft)
    roles = overrides.applied(draft, catalog.root)
    workspace = _workspace(draft, catalog.root)
    _find_skills(draft, catalog.root)
    if recipe.source.origin != "built-in":  # the remedies are edits to the recipe, which a user cannot make there
        role_rules.tool_overlap(draft)
    skill_conflicts.check(draft)
    role_rules.role_coherence(draft)
    problems = distinct(draft.problems)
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


def _find_skills(draft: Draft, root: Path) -> None:
    for name, listed in draft.roles.items():
        for skill in listed.role.skills:
            if skill in draft.skills or skills.built_in(skill):
                continue
            if document := skills.find_skill(root, skill):
                draft.skills[skill] = document
            elif listed.entry:
                file = listed.entry.document
                cause = f'the skill "{skill}" of role "{name}" is not found, and is left out of its brief.'
                remedy = f"Add .claude/skills/{skill}/SKILL.md, or take it out of skills."
                draft.problems.append(Problem("schema", file.path, file.line_of("skills"), cause, remedy, False))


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
