"""How many workers a run is expected to need, and what they may cost."""

from __future__ import annotations

from collections.abc import Mapping

from beeteam.run.flow.conditions import judge, to_confirm
from beeteam.run.flow.order import together
from beeteam.run.issues import count_bugs
from beeteam.run.recipe import EACH_FILES, ResolvedRecipe, Step

_TO_START = 30_000
_TO_WORK = 50_000
_WITH_PLANS = 7
_ALL_WELL = ("done", "proved")


def expected_steps(recipe: ResolvedRecipe, task: str, forced: Mapping[str, bool]) -> list[Step]:
    """Returns the workers' steps that the task calls for, if its suspicions are confirmed and all goes well."""

    def expected(step: Step) -> bool:
        if step.id in forced:
            return forced[step.id]
        if step.when is None:
            return True
        suspected = [flag for _, flag in to_confirm(step.when, task)]
        holds, _ = judge(step.when, task, suspected, suspected, lambda _: _ALL_WELL)
        return holds

    return [step for step in recipe.steps if not step.action and expected(step)]


def workers(recipe: ResolvedRecipe, step: Step) -> int:
    """Returns how many workers the step is expected to need."""
    if not step.each:
        return 1
    if step.each == EACH_FILES and recipe.scope.shares:
        return len(recipe.scope.shares)
    if step.min_workers:
        return step.min_workers
    if step.role:
        return min(step.max_workers, 2)
    busy = {*recipe.on_demand, *(other.role for other in recipe.steps)}
    free_roles = [role for role in recipe.assignable if role not in busy]
    return min(step.max_workers, max(1, len(free_roles)))


def size(recipe: ResolvedRecipe, task: str, forced: Mapping[str, bool]) -> int:
    """Returns how many workers the whole run is expected to need."""
    bugs = count_bugs(task)
    total = 0
    for step in expected_steps(recipe, task, forced):
        lanes = bugs if step.per_bug else 1
        total += workers(recipe, step) * lanes
    return total


def tokens(size: int, plan_approval: bool = False) -> int:
    """Returns how many tokens that many workers are expected to use."""
    to_work = _TO_WORK
    if plan_approval:
        to_work *= _WITH_PLANS
    return size * (_TO_START + to_work)


def has_parallel_work(recipe: ResolvedRecipe, steps: list[Step]) -> bool:
    """Returns whether two workers of these steps can run at the same time."""
    if any(workers(recipe, step) > 1 for step in steps):
        return True
    names = {step.id for step in steps}
    pairs = together({step.id: step.after for step in recipe.steps})
    return any(first in names and second in names for first, second in pairs)
