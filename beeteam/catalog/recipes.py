"""Turns a recipe's file and its roles into a ResolvedRecipe, and validates it on the way."""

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
    """What came of examining a recipe: its problems, and the recipe as far as it could be assembled."""

    problems: list[Problem]
    draft: Draft | None = None
    resolved: ResolvedRecipe | None = None  # None if there are errors

    def require_resolved(self) -> ResolvedRecipe:
        """Returns the resolved recipe, or raises Refusal with every error."""
        if self.resolved is None:
            raise Refusal("\n".join(problem.message for problem in self.problems if problem.error))
        return self.resolved


def load_recipe(root: Path, name: str) -> ResolvedRecipe:
    """Returns the recipe of that name, ready to run, with the warnings that a run's start should give."""
    catalog = Catalog(root)
    recipe = catalog.recipe(name)
    examined = examine(catalog, recipe)
    resolved = examined.require_resolved()
    notices = [problem.message for problem in examined.problems if problem.notice]
    if not name.startswith(BUILT_IN):
        conflicts = [problem.message for problem in catalog.recipes.conflicts.get(name, []) if problem.notice]
        passed_over = [f"Passed over: {problem.message}" for problem in _passed_over(catalog, name, recipe, resolved)]
        notices = conflicts + notices + passed_over
    more = len(notices) - _MOST_NOTICES
    if more > 0:
        notices[_MOST_NOTICES:] = [f"{count(more, 'more warning')}. See: bee-team validate --all"]
    return dataclasses.replace(resolved, notices=notices)


def _passed_over(catalog: Catalog, name: str, recipe: Recipe, resolved: ResolvedRecipe) -> list[Problem]:
    """Returns the errors of broken files that would have been used, since their author should know."""
    broken = [other.problems for other in catalog.recipes.every if other.file is None and other.slug == name]
    if recipe.source.origin != "built-in":
        broken += [catalog.roles.broken.get(role, []) for role in resolved.roles]
    return [problem for problems in broken for problem in problems if problem.error]


def examine(catalog: Catalog, recipe: Recipe) -> Examined:
    """Assembles and validates the recipe, and resolves it if it has no error."""
    if recipe.file is None or recipe.document is None:
        return Examined(recipe.problems)
    draft = Draft(recipe.document, problems=list(recipe.problems))
    if isinstance(recipe.file, TeamFile):
        json_teams.assemble(draft, recipe.file, catalog)
    else:
        markdown_recipes.assemble(draft, recipe.file, catalog, built_in=recipe.source.origin == "built-in")
    if draft.settings.get("plan_approval") and not draft.coordinator:  # Someone must judge the plans.
        markdown_recipes.find_coordinator(draft, catalog)
    step_rules.validate_quick(draft)
    roles = overrides.applied(draft, catalog.root)
    workspace = _workspace(draft, catalog.root)
    _find_skills(draft, catalog.root)
    if recipe.source.origin != "built-in":  # the remedies are edits to the recipe, which a user cannot make there
        role_rules.tool_overlap(draft)
    skill_conflicts.validate(draft)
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
            document = skills.find_skill(root, skill)
            if document:
                draft.skills[skill] = document
            elif listed.entry:
                file = listed.entry.document
                cause = f'the skill "{skill}" of role "{name}" is not found, and is left out of its brief.'
                remedy = f"Add .claude/skills/{skill}/SKILL.md, or take it out of skills."
                draft.problems.append(Problem("schema", file.path, file.line_of("skills"), cause, remedy, error=False))


def _workspace(draft: Draft, root: Path) -> str:
    """Returns the absolute path of the recipe's workspace, or "" if it has none."""
    workspace = draft.settings.get("workspace")
    if not workspace:
        return ""
    base = sources.mission_repo(root) or root
    folder = base / os.path.expanduser(workspace)
    if not os.path.isdir(folder):
        cause = f"the workspace {folder} is not a folder."
        draft.error("schema", ("workspace",), cause, f"Give one relative to {base}")
        return ""
    folder = folder.resolve()
    is_inside = any(folder.is_relative_to(top.resolve()) for top in (root, base))
    if not is_inside and not (folder / ".git").exists():
        cause = f"the workspace {folder} is outside the project and the mission repo, and is not a git checkout."
        draft.error("schema", ("workspace",), cause, "Name a folder inside one of them, or a checkout.")
    return str(folder)
