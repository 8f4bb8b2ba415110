"""Steps with `each`: one step for each assignment, the claims of peers, and rounds for their messages."""

from __future__ import annotations

import dataclasses
from typing import Any

from beeteam.run.events.registry import Event
from beeteam.run.events.steps import Claimed, Expanded, Joined, Skipped
from beeteam.run.flow.repeats import may_repeat
from beeteam.run.recipe import EACH_FILES, Step
from beeteam.run.state import Run, RunStep
from beeteam.run.worker import Worker


def advance(run: Run, parent: RunStep) -> Event:
    """Returns the next event for a step with `each` whose earlier steps, and children so far, are settled."""
    name = parent.step.id
    if parent.rounds:
        steps = _next_round(run, parent)
        if steps:
            return Expanded(name, steps)
        return Joined(name)
    steps = _first_round(run, parent.step)
    if steps:
        return Expanded(name, steps)
    lacking = "finding" if parent.step.over else "assignment"
    return Skipped(name, f"{parent.step.each} gave no {lacking}", unassigned=True)


def _child(parent: Step, name: str, **fields: Any) -> Step:
    return dataclasses.replace(
        parent,
        id=f"{parent.id}.{name}",
        parent=parent.id,
        each="",
        when=None,
        repeat=[repeat for repeat in parent.repeat if repeat.cause],
        **fields,
    )


def _first_round(run: Run, step: Step) -> list[Step]:
    if step.each == EACH_FILES and EACH_FILES not in run.steps:
        return [_child(step, str(number), files=files) for number, files in enumerate(run.recipe.scope.shares, 1)]
    if step.over == "findings":
        findings = [finding for finding in run.steps[step.each].findings if finding not in run.refuted]
        groups = [findings[first :: step.max_workers] for first in range(min(step.max_workers, len(findings)))]
        return [_child(step, ids[0], task=f"These findings of step {step.each}: {', '.join(ids)}") for ids in groups]
    return [
        _child(
            step,
            assignment["id"],
            role=step.role or assignment["role"],
            task=assignment["task"],
            owns=assignment["owns"] or step.owns,
            after=[*step.after, *(f"{step.id}.{other}" for other in assignment["after"])],
        )
        for assignment in run.steps[step.each].assignments
    ]


def _next_round(run: Run, parent: RunStep) -> list[Step]:
    """Returns another turn for each peer that was written to after it had started."""
    if not (parent.step.claim and may_repeat(parent, "messages")):
        return []
    children = run.children(parent.step.id)
    return [_next_turn(parent, child) for child in children if child.state == "done" and child.unread]


def _next_turn(parent: RunStep, child: RunStep) -> Step:
    paragraphs = [
        f"You did this as step {child.step.id}: {child.step.task}",
        "Your peers have written since. Act on that, and hand off what it changes.",
        *child.unread,
    ]
    name = f"{child.step.id}.round{parent.rounds + 1}"
    return dataclasses.replace(child.step, id=name, after=parent.step.after, task="\n\n".join(paragraphs))


def claim(run: Run, task: RunStep) -> Event | None:
    """Returns the event that gives the task to a role, or None while every role is busy with one.

    A peer that has finished comes first, and then the free role that has done least.
    """
    siblings = run.children(task.step.parent)
    busy = {other.step.role for other in siblings if not other.final and _unblocked(run, other)}
    peers = [role for role in run.recipe.assignable if role not in run.recipe.on_demand] or run.recipe.assignable
    free = [role for role in peers if role not in busy]
    if not free:
        return None
    peer = free_peer(run, task)
    if peer and run.steps[peer.step].step.role in free:
        return Claimed(task.step.id, run.steps[peer.step].step.role)
    role = min(free, key=lambda role: sum(other.step.role == role for other in siblings))
    return Claimed(task.step.id, role)


def _unblocked(run: Run, progress: RunStep) -> bool:
    return all(run.steps[earlier].final for earlier in progress.step.after)


def has_task_left(run: Run, finished: RunStep) -> bool:
    """Returns whether the peer of a finished task could take one that has yet to start."""
    if not finished.step.claim:
        return False
    return any(task.state == "waiting" and _may_take(finished, task) for task in run.children(finished.step.parent))


def free_peer(run: Run, task: RunStep) -> Worker | None:
    """Returns a peer that has finished its task, and can take this one in place of a new worker."""
    if not task.step.claim:
        return None
    for sibling in run.children(task.step.parent):
        if sibling.final and _may_take(sibling, task):
            worker = run.kept_worker(sibling.step.id)
            if worker:
                return worker
    return None


def _may_take(finished: RunStep, task: RunStep) -> bool:
    # A worker is tied to the copy in which it started.
    return not task.step.copy and task.step.role in ("", finished.step.role)
