"""How many workers a run is expected to need, and what they may cost."""

from __future__ import annotations

from collections.abc import Mapping

from beeteam.run.conditions import judge, to_confirm
from beeteam.run.issues import count_bugs
from beeteam.run.order import together
from beeteam.run.recipe import EACH_FILES, ResolvedRecipe, Step

_TO_START = 30_000
_TO_WORK = 50_000
_WITH_PLANS = 7
_ALL_WELL = ("done", "proved")


def expected_steps(recipe: ResolvedRecipe, task: str, forced: Mapping[str, bool]) -> list[Step]:
    """The workers' steps that the task calls for, if its suspicions are confirmed and all goes well."""

    def expected(step: Step) -> bool:
        suspected = [flag for _, flag in to_confirm(step.when, task)]
        return forced.get(
            step.id, step.when is None or judge(step.when, task, suspected, suspected, lambda _: _ALL_WELL)[0]
        )

    return [step for step in recipe.steps if not step.action and expected(step)]


def workers(recipe: ResolvedRecipe, step: Step) -> int:
    if not step.each:
        return 1
    if step.each == EACH_FILES and recipe.scope.shares:
        return len(recipe.scope.shares)
    standing = [role for role in recipe.assignable if role not in recipe.on_demand]
    fixed = {other.role for other in recipe.steps}
    return step.min_workers or min(step.max_workers, 2 if step.role else max(1, sum(r not in fixed for r in standing)))


def size(recipe: ResolvedRecipe, task: str, forced: Mapping[str, bool]) -> int:
    bugs = count_bugs(task)
    return sum(workers(recipe, step) * (bugs if step.per_bug else 1) for step in expected_steps(recipe, task, forced))


def tokens(size: int, plan_approval: bool = False) -> int:
    return size * _TO_START + size * _TO_WORK * (_WITH_PLANS if plan_approval else 1)


def has_parallel_work(recipe: ResolvedRecipe, steps: list[Step]) -> bool:
    """Whether two of these steps can run together: neither depends on the other."""
    if any(workers(recipe, step) > 1 for step in steps):
        return True
    names = {step.id for step in steps}
    return any({one, other} <= names for one, other in together({step.id: step.after for step in recipe.steps}))
