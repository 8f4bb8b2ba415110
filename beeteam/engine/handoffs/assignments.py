"""Checks the assignments and messages of a handoff against the run."""

from __future__ import annotations

import graphlib

from beeteam.evidence.handoff import Assignment, Handoff
from beeteam.names import LEAD
from beeteam.run import messaging, ownership
from beeteam.run.message import EVERYONE
from beeteam.run.order import together
from beeteam.run.recipe import Step
from beeteam.run.state import Run
from beeteam.text import one_line


def takers(run: Run, step: str) -> list[Step]:
    """The steps that make a worker for each of this step's assignments."""
    return [progress.step for progress in run.steps.values() if progress.step.each == step and not progress.step.over]


def bounds(steps: list[Step]) -> tuple[int, int]:
    return max(step.min_workers for step in steps), min(step.max_workers for step in steps)


def problems(run: Run, step: str, handoff: Handoff) -> list[str]:
    found = []
    if steps := takers(run, step):
        found += _assignment_problems(run, steps, handoff.assignments)
    if run.steps[step].step.claim:
        addresses = (message.to for message in handoff.messages if message.to not in (EVERYONE, LEAD))
        unknown = (to for to in addresses if not messaging.recipients(run, step, to))
        found += [f'messages: "{one_line(to, 40)}" is none of your peers. See the roster.' for to in unknown]
    return found[:20]


def _assignment_problems(run: Run, steps: list[Step], assignments: list[Assignment]) -> list[str]:
    least, most = bounds(steps)
    if not least <= len(assignments) <= most:
        return [f"assignments: give {f'{least} to' if least else 'at most'} {most}, not {len(assignments)}"]
    found, names = [], [assignment.id for assignment in assignments]
    open_role = any(not step.role for step in steps)
    needs_role = any(not step.role and not step.claim for step in steps)
    for index, assignment in enumerate(assignments):
        assignment.role = assignment.role.removeprefix("team:")
        if assignment.id.lower() in map(str.lower, names[:index]):
            found.append(f'assignments[{index}].id: "{assignment.id}" is used twice')
        if open_role and (assignment.role or needs_role) and assignment.role not in run.recipe.assignable:
            found.append(f"assignments[{index}].role: give one of {', '.join(run.recipe.assignable)}")
        found += [f"assignments[{index}].owns: {why}" for why in map(ownership.problem, assignment.owns) if why]
        missing = (one_line(other, 40) for other in assignment.after if other not in names)
        found += [f'assignments[{index}].after: there is no assignment "{other}"' for other in missing]
    try:
        graphlib.TopologicalSorter({assignment.id: assignment.after for assignment in assignments}).prepare()
    except graphlib.CycleError as error:
        found.append(f"assignments: these wait for each other: {' -> '.join(error.args[1])}")
    return found or _overlaps(run, steps, assignments)


def _role(run: Run, steps: list[Step], assignment: Assignment) -> str:
    return steps[0].role or assignment.role or run.recipe.assignable[0]


def _overlaps(run: Run, steps: list[Step], assignments: list[Assignment]) -> list[str]:
    for pair in (
        together({a.id: a.after for a in assignments}) if run.recipe.needs_branch and run.recipe.may_write else ()
    ):
        writers = [a for a in assignments if a.id in pair and run.recipe.roles[_role(run, steps, a)].can_write]
        if len(writers) == 2 and (bare := [a.id for a in writers if not a.owns]):
            return [f"assignments: {' and '.join(pair)} write at the same time, so {bare[0]} needs owns"]
    owns = {assignment.id: assignment.owns for assignment in assignments if assignment.owns}
    pairs = [(one, owns.get(other), other) for one, other in together({a.id: a.after for a in assignments})]
    names = {step.id for step in steps}
    for pair in together({name: progress.step.after for name, progress in run.steps.items()}):
        for taker, other in (pair, pair[::-1]):
            if taker in names and not run.steps[other].settled:
                pairs += [(one, run.steps[other].step.owns, f"step {other}") for one in owns]
    return [
        f"assignments: {one} and {name} can run together, and their owns overlap, as in {path}"
        for one, theirs, name in pairs
        if one in owns and theirs and (path := ownership.overlap(owns[one], theirs))
    ]
