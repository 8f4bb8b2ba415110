"""Makes the steps of a recipe that has none."""

from __future__ import annotations

import graphlib
import re
from collections.abc import Mapping, Sequence

from beeteam.names import PROBE_STEP
from beeteam.run.recipe import Step

_PLAN = (
    "Look at the project only as far as you need to split the task. Give assignments that can be done side by side, "
    "each to the role that suits it. Make each complete in itself: the goal, where to look and what to hand back. "
    "If one changes files, name those that it owns, and give no file to two. Leave out a role that the task does not "
    "need, and do none of the work yourself."
)
_WORK = (
    "Do your assignment, and only that: others have the rest. Hand off what you did and found, with the evidence, "
    "and say what you could not do."
)
_SUM_UP = (
    "Turn the handoffs into one answer to the task. Your handoff is the report, so keep every finding that "
    "holds. Settle disagreements by the evidence, and name what no one covered."
)
_SCHEDULE = (
    "Split the task into small assignments that a peer can claim and finish alone, the most important first. Say "
    "which must wait for which. If one changes files, name those that it owns, and give no file to two. You only "
    "schedule: do none of the work yourself."
)
_SWARM = (
    "Do the assignment that you claimed. Tell your peers at once of anything that changes their work, and answer "
    "what they ask. No one sums up after you, so hand off a result that stands alone, with its evidence."
)
_FIRST_STAGE = "You are the first stage of a pipeline. Do your role's part of the task."
_LATER_STAGE = (
    "You are a stage of a pipeline. Start from the handoff before yours, check what you rely on, and do your role's "
    "part of the task."
)
_PASS_ON = "Hand off all that the next stage needs to go on without asking you."
_LAST = "You are the last, and your handoff is the report: keep every finding that holds."


def leader_worker(lead: str) -> list[Step]:
    """Returns the steps in which the lead splits the task, workers do the parts, and the lead sums up."""
    return [
        Step("plan", lead, _PLAN, returns=["assignments"]),
        Step("work", do=_WORK, after=["plan"], each="plan"),
        Step("sum-up", lead, _SUM_UP, after=["work"], report=True),
    ]


def swarm(lead: str) -> list[Step]:
    """Returns the steps in which the lead only schedules, and peers claim the assignments."""
    return [
        Step("schedule", lead, _SCHEDULE, returns=["assignments"]),
        Step("work", do=_SWARM, after=["schedule"], each="schedule", claim=True),
    ]


LED = {"leader-worker": leader_worker, "swarm": swarm}


def pipeline(stages: Mapping[str, Sequence[str] | None]) -> list[Step]:
    """Returns a step for each stage. Raises graphlib.CycleError.

    `stages` gives each role those that it follows, or None for the one before it.
    """
    after = _order(stages)
    order = list(graphlib.TopologicalSorter(after).static_order())
    followed = {name for earlier in after.values() for name in earlier}
    *loose, last = (name for name in stages if name not in followed)
    after[last] += loose  # the report waits for every branch
    order.sort(key=lambda name: name == last)
    ids = _step_ids(list(stages))
    steps = []
    for role in order:
        opening = _LATER_STAGE if after[role] else _FIRST_STAGE
        closing = _LAST if role == last else _PASS_ON
        earlier = [ids[name] for name in after[role]]
        steps.append(Step(ids[role], role, f"{opening} {closing}", after=earlier, report=role == last))
    return steps


def _order(stages: Mapping[str, Sequence[str] | None]) -> dict[str, list[str]]:
    """Returns the roles that each one follows. The list's order fills in only what `after` leaves open."""
    after = {role: list(earlier or []) for role, earlier in stages.items()}
    explicit = any(after.values())
    for before, role in zip(stages, list(stages)[1:]):
        if stages[role] is None and not (explicit and _follows(after, before, role)):
            after[role].append(before)
    return after


def _follows(after: Mapping[str, list[str]], late: str, early: str) -> bool:
    seen = {late}
    reached = {late}
    while reached:
        reached = {name for later in reached for name in after[later]} - seen
        seen |= reached
    return early in seen


def _step_ids(roles: list[str]) -> dict[str, str]:
    ids = {}
    taken = {PROBE_STEP}
    for place, role in enumerate(roles, 1):
        name = re.sub("[^A-Za-z0-9_-]+", "-", role).strip("-_") or "stage"
        while name in taken:
            name = f"{name}-{place}"
        ids[role] = name
        taken.add(name)
    return ids
