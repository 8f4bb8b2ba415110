"""Checks that a recipe's steps fit each other, its roles and its gates."""

from __future__ import annotations

import graphlib
from collections.abc import Collection

from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.team import Team
from beeteam.run.order import together
from beeteam.run.ownership import overlap
from beeteam.run.recipe import EACH_FILES, Step

_PROJECT_GATES = ("tests", "lint", "build")


def check(team: Team, roles: Collection[str]) -> None:
    steps: dict[str, Step] = {}
    for index, step in enumerate(team.steps):
        if steps.setdefault(step.id, step) is not step:
            team.error("schema", ("steps", index, "id"), f'two steps have the id "{step.id}".', "Rename one.")
    for index, step in enumerate(team.steps):
        if step.role and step.role not in roles:
            cause = f'step "{step.id}" has the role "{step.role}", which is not one of the roles.'
            team.error("members", ("steps", index, "role"), cause, did_you_mean(step.role, roles) + "Add it to roles.")
        _check_order(team, index, step, steps)
        _check_gates(team, index, step)
    try:
        graphlib.TopologicalSorter({name: step.after for name, step in steps.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        at = ("steps", team.steps.index(steps[cycle[0]]), "after")
        team.error("topology", at, f"the steps form a cycle: {' -> '.join(cycle)}.", "Remove one of them from after.")
        return
    for one, other in together({name: step.after for name, step in steps.items()}):
        if steps[one].owns and steps[other].owns and (path := overlap(steps[one].owns, steps[other].owns)):
            cause = f'steps "{one}" and "{other}" can run together, and their owns overlap, as in {path}.'
            at = ("steps", team.steps.index(steps[other]), "owns")
            team.error("topology", at, cause, "Narrow the patterns, or put one step after the other.")


def _check_order(team: Team, index: int, step: Step, steps: dict[str, Step]) -> None:
    for name in step.after:
        if name not in steps:
            at = ("steps", index, "each" if name == step.each else "after")
            remedy = did_you_mean(name, steps) + "Name a step by its id."
            team.error("topology", at, f'step "{step.id}" waits for "{name}", which is not a step.', remedy)
    at = ("steps", index, "each")
    if step.each == EACH_FILES:
        if team.settings["about"] != EACH_FILES:
            team.error("topology", at, f'step "{step.id}" has no files to share out.', "Give the recipe about: files.")
    elif step.each in steps and "assignments" not in steps[step.each].returns:
        cause = f'step "{step.id}" works on the assignments of "{step.each}", which returns none.'
        team.error("topology", at, cause, f'Give "{step.each}" returns: [assignments].')


def _check_gates(team: Team, index: int, step: Step) -> None:
    at = ("steps", index, "gates")
    member = team.members.get(step.role)
    for name in step.gates:
        gate = team.gates.get(name)
        if gate is None and name not in _PROJECT_GATES:
            remedy = did_you_mean(name, [*team.gates, *_PROJECT_GATES]) + "Define it under gates."
            team.error("schema", at, f'the gate "{name}" of step "{step.id}" is not defined.', remedy)
        elif gate and gate.review and (not step.role or (member and not member.role.reviewer)):
            cause = f'only a reviewer can satisfy the gate "{name}", and step "{step.id}" has none.'
            team.error("members", at, cause, "Give the step a role with reviewer: true.")
        elif (
            not (gate and gate.review)
            and member
            and (step.scratch or team.settings["read_only"] or not member.role.can_write)
        ):
            cause = f'the gate "{name}" is never checked, since step "{step.id}" only reads.'
            team.warn("schema", at, cause, "Put it on a step that writes.")
