"""How many workers a run is expected to need, and what they may cost."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping

from beeteam.run.conditions import judge, to_confirm
from beeteam.run.plan import Plan, Step

_TO_START = 30_000
_TO_WORK = 50_000


def expected_steps(plan: Plan, task: str, forced: Mapping[str, bool]) -> list[Step]:
    """Those that the task calls for, if its suspicions are confirmed and no other flag is raised."""

    def expected(step: Step) -> bool:
        suspected = [flag for _, flag in to_confirm(step.when, task)]
        return forced.get(step.id, step.when is None or judge(step.when, task, suspected)[0])

    return [step for step in plan.steps if expected(step)]


def tokens(size: int) -> int:
    return size * _TO_START + size * _TO_WORK


def has_parallel_work(plan: Plan, steps: list[Step]) -> bool:
    """Whether two of these steps can run together: neither depends on the other."""
    after = {step.id: step.after for step in plan.steps}
    earlier: dict[str, set[str]] = {}
    for name in graphlib.TopologicalSorter(after).static_order():
        earlier[name] = set(after[name]).union(*(earlier[other] for other in after[name]))
    names = {step.id for step in steps}
    ordered_pairs = sum(len(earlier[name] & names) for name in names)
    return ordered_pairs < len(names) * (len(names) - 1) // 2
