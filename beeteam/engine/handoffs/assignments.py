"""Validates the assignments and messages of a handoff against the run."""

from __future__ import annotations

import graphlib

from beeteam.evidence.handoff import Assignment, Handoff
from beeteam.names import LEAD
from beeteam.run import ownership
from beeteam.run.flow import messaging
from beeteam.run.flow.order import together
from beeteam.run.message import EVERYONE
from beeteam.run.recipe import Step
from beeteam.run.state import Run
from beeteam.text import one_line


def takers(run: Run, step: str) -> list[Step]:
    """Returns the steps that make a worker for each of this step's assignments."""
    return [progress.step for progress in run.steps.values() if progress.step.each == step and not progress.step.over]


def bounds(steps: list[Step]) -> tuple[int, int]:
    """Returns the least and the most assignments that all of these steps can take."""
    return max(step.min_workers for step in steps), min(step.max_workers for step in steps)


def problems(run: Run, step: str, handoff: Handoff) -> list[str]:
    """Returns what is wrong with the handoff's assignments, and with the addresses of its messages."""
    faults = []
    steps = takers(run, step)
    if steps:
        faults += _assignment_problems(run, steps, handoff.assignments)
    if run.steps[step].step.claim:
        addresses = (message.to for message in handoff.messages if message.to not in (EVERYONE, LEAD))
        unknown = (to for to in addresses if not messaging.recipients(run, step, to))
        faults += [f'messages: "{one_line(to, 40)}" is none of your peers. See the roster.' for to in unknown]
    return faults[:20]


def _assignment_problems(run: Run, steps: list[Step], assignments: list[Assignment]) -> list[str]:
    least, most = bounds(steps)
    if not least <= len(assignments) <= most:
        allowed = f"{least} to {most}" if least else f"at most {most}"
        return [f"assignments: give {allowed}, not {len(assignments)}"]
    faults = []
    names = [assignment.id for assignment in assignments]
    open_role = any(not step.role for step in steps)
    needs_role = any(not step.role and not step.claim for step in steps)
    for index, assignment in enumerate(assignments):
        assignment.role = assignment.role.removeprefix("team:")
        if assignment.id.lower() in map(str.lower, names[:index]):
            faults.append(f'assignments[{index}].id: "{assignment.id}" is used twice')
        if open_role and (assignment.role or needs_role) and assignment.role not in run.recipe.assignable:
            faults.append(f"assignments[{index}].role: give one of {', '.join(run.recipe.assignable)}")
        for pattern in assignment.owns:
            try:
                ownership.validate(pattern)
            except ownership.BadPattern as why:
                faults.append(f"assignments[{index}].owns: {why}")
        missing = (one_line(other, 40) for other in assignment.after if other not in names)
        faults += [f'assignments[{index}].after: there is no assignment "{other}"' for other in missing]
    try:
        graphlib.TopologicalSorter(_waits_for(assignments)).prepare()
    except graphlib.CycleError as error:
        faults.append(f"assignments: these wait for each other: {' -> '.join(error.args[1])}")
    if not faults:
        faults = _missing_owns(run, steps, assignments)
    if not faults:
        faults = _overlaps(run, steps, assignments)
    return faults


def _waits_for(assignments: list[Assignment]) -> dict[str, list[str]]:
    return {assignment.id: assignment.after for assignment in assignments}


def _role(run: Run, steps: list[Step], assignment: Assignment) -> str:
    return steps[0].role or assignment.role or run.recipe.assignable[0]


def _missing_owns(run: Run, steps: list[Step], assignments: list[Assignment]) -> list[str]:
    """Names the first assignment that writes beside another one, and does not say which files it owns."""
    if not (run.recipe.needs_branch and run.recipe.may_write):
        return []
    for pair in together(_waits_for(assignments)):
        both = [assignment for assignment in assignments if assignment.id in pair]
        writers = [assignment for assignment in both if run.recipe.roles[_role(run, steps, assignment)].can_write]
        without_owns = [writer.id for writer in writers if not writer.owns]
        if len(writers) == 2 and without_owns:
            return [f"assignments: {' and '.join(pair)} write at the same time, so {without_owns[0]} needs owns"]
    return []


def _overlaps(run: Run, steps: list[Step], assignments: list[Assignment]) -> list[str]:
    """Names each assignment that shares files with an assignment or a step that can run beside it."""
    owns = {assignment.id: assignment.owns for assignment in assignments if assignment.owns}
    rivals = [(name, other, owns.get(other)) for name, other in together(_waits_for(assignments))]
    taker_ids = {step.id for step in steps}
    for pair in together({name: progress.step.after for name, progress in run.steps.items()}):
        for taker, other in (pair, pair[::-1]):
            if taker in taker_ids and not run.steps[other].settled:
                rivals += [(name, f"step {other}", run.steps[other].step.owns) for name in owns]
    faults = []
    for name, rival, rival_owns in rivals:
        if name not in owns or not rival_owns:
            continue
        path = ownership.overlap(owns[name], rival_owns)
        if path:
            faults.append(f"assignments: {name} and {rival} can run together, and their owns overlap, as in {path}")
    return faults
