"""Validates that a recipe's steps fit each other, its roles and its gates."""

from __future__ import annotations

import graphlib
from collections.abc import Collection, Mapping

from beeteam.catalog.assembly.draft import Draft
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.run.flow.conditions import flags_named, leaves
from beeteam.run.flow.order import together, waited_for
from beeteam.run.ownership import overlap
from beeteam.run.recipe import EACH_FILES, Condition, Step
from beeteam.run.role import Role

_PROJECT_GATES = ("tests", "lint", "build")


def validate(draft: Draft, roles: Collection[str]) -> None:
    """Adds to the draft what is wrong with its steps' ids, roles, order, gates, conditions and owned files."""
    steps: dict[str, Step] = {}
    for index, step in enumerate(draft.steps):
        if steps.setdefault(step.id, step) is not step:
            draft.error("schema", ("steps", index, "id"), f'two steps have the id "{step.id}".', "Rename one.")
    for index, step in enumerate(draft.steps):
        if step.role and step.role not in roles:
            cause = f'step "{step.id}" has the role "{step.role}", which is not one of the roles.'
            draft.error("members", ("steps", index, "role"), cause, did_you_mean(step.role, roles) + "Add it to roles.")
        _validate_order(draft, index, step, steps)
        _validate_gates(draft, index, step)
    after = {name: step.after for name, step in steps.items()}
    try:
        graphlib.TopologicalSorter(after).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        at = ("steps", draft.steps.index(steps[cycle[0]]), "after")
        draft.error("topology", at, f"the steps form a cycle: {' -> '.join(cycle)}.", "Remove one of them from after.")
        return
    earlier = waited_for(after)
    for index, step in enumerate(draft.steps):
        _validate_condition(draft, index, step, earlier)
        _validate_repeats(draft, index, step, earlier)
    for first, second in together(after):
        _validate_owns(draft, steps[first], steps[second])


def _validate_owns(draft: Draft, first: Step, second: Step) -> None:
    """Adds an error if two steps that can run together may write the same file."""
    if not (first.owns and second.owns):
        return
    path = overlap(first.owns, second.owns)
    if path:
        cause = f'steps "{first.id}" and "{second.id}" can run together, and their owns overlap, as in {path}.'
        at = ("steps", draft.steps.index(second), "owns")
        draft.error("topology", at, cause, "Narrow the patterns, or put one step after the other.")


def validate_quick(draft: Draft) -> None:
    """Adds an error for each name under `quick` that is not a worker's step."""
    by_workers = [step.id for step in draft.steps if not step.action]
    for index, name in enumerate(draft.settings.get("quick", [])):
        if name not in by_workers:
            remedy = did_you_mean(name, by_workers) + f"Name some of: {', '.join(by_workers)}."
            draft.error("topology", ("quick", index), f'quick keeps "{name}", which is not a worker\'s step.', remedy)


def _validate_condition(draft: Draft, index: int, step: Step, earlier: Mapping[str, set[str]]) -> None:
    at = ("steps", index, "when")
    _validate_outcomes(draft, at, step.when, earlier[step.id], earlier)
    flags = {flag for leaf in leaves(step.when) if not leaf.get("late") for flag in flags_named(leaf)}
    if flags and not step.after:
        cause = f'step "{step.id}" comes after no step, so it never sees the flag {" or ".join(sorted(flags))}.'
        draft.warn("topology", at, cause, "Under after, name the steps that may raise it.")


def _validate_repeats(draft: Draft, index: int, step: Step, earlier: Mapping[str, set[str]]) -> None:
    for place, repeat in enumerate(step.repeat):
        at = ("steps", index, "repeat", place)
        for name in repeat.after:
            if name not in earlier:
                cause = f'step "{step.id}" repeats after "{name}", which is not a step.'
                draft.error("topology", (*at, "after"), cause, did_you_mean(name, earlier) + "Name a step by its id.")
            elif step.id not in earlier[name]:
                cause = f'step "{step.id}" repeats after "{name}", which does not come after it.'
                draft.error("topology", (*at, "after"), cause, f'Name a step that waits for "{step.id}".')
        ended = set(repeat.after).union(*(earlier.get(name, ()) for name in repeat.after))
        _validate_outcomes(draft, (*at, "when"), repeat.when, ended, earlier)


def _validate_outcomes(draft: Draft, at: Keys, when: Condition | None, ended: set[str], steps: Collection[str]) -> None:
    """`ended` holds the steps that have ended by the time the condition is judged."""
    for name in (name for leaf in leaves(when) for name in leaf.get("outcome", ())):
        if name not in steps:
            cause = f'the condition asks for the outcome of "{name}", which is not a step.'
            draft.error("topology", at, cause, did_you_mean(name, steps) + "Name a step by its id.")
        elif name not in ended:
            cause = f'the condition asks for the outcome of "{name}", which is not an earlier step.'
            draft.error("topology", at, cause, "Ask about a step that after leads to, or add this one to after.")


def _validate_order(draft: Draft, index: int, step: Step, steps: dict[str, Step]) -> None:
    for name in step.after:
        if name not in steps:
            at = ("steps", index, "each" if name == step.each else "after")
            remedy = did_you_mean(name, steps) + "Name a step by its id."
            draft.error("topology", at, f'step "{step.id}" waits for "{name}", which is not a step.', remedy)
    at = ("steps", index, "each")
    items = step.over or "assignments"
    if step.each == EACH_FILES and not step.over:
        if draft.settings["about"] != EACH_FILES:
            draft.error("topology", at, f'step "{step.id}" has no files to share out.', "Give the recipe about: files.")
    elif step.each in steps:
        source = steps[step.each]
        has_engine_findings = step.over and source.action
        if items not in source.returns and not has_engine_findings:
            cause = f'step "{step.id}" works on the {items} of "{step.each}", which returns none.'
            draft.error("topology", at, cause, f'Give "{step.each}" returns: [{items}].')


def _validate_gates(draft: Draft, index: int, step: Step) -> None:
    at = ("steps", index, "gates")
    listed = draft.roles.get(step.role)
    for name in step.gates:
        gate = draft.gates.get(name)
        if gate is None and name not in _PROJECT_GATES:
            remedy = did_you_mean(name, [*draft.gates, *_PROJECT_GATES]) + "Define it under gates."
            draft.error("schema", at, f'the gate "{name}" of step "{step.id}" is not defined.', remedy)
        elif gate and gate.review:
            if not step.role or (listed and not listed.role.reviewer):
                cause = f'only a reviewer can satisfy the gate "{name}", and step "{step.id}" has none.'
                draft.error("members", at, cause, "Give the step a role with reviewer: true.")
        elif listed and _only_reads(draft, step, listed.role):
            cause = f'the gate "{name}" is never checked, since step "{step.id}" only reads.'
            draft.warn("schema", at, cause, "Put it on a step that writes.")


def _only_reads(draft: Draft, step: Step, role: Role) -> bool:
    if step.copy:
        return False
    return step.scratch or draft.settings["read_only"] or not role.can_write
