"""Steps with `each`: one step for each assignment, the claims of peers, and rounds for their messages."""

from __future__ import annotations

import dataclasses
from typing import Any

from beeteam.run.events.registry import Event
from beeteam.run.events.steps import Claimed, Expanded, Joined, Skipped
from beeteam.run.recipe import EACH_FILES, Step
from beeteam.run.repeats import may_repeat
from beeteam.run.state import Run, RunStep
from beeteam.run.worker import Worker


def advance(run: Run, parent: RunStep) -> Event:
    """For a step with `each` whose earlier steps, and children so far, are settled."""
    name = parent.step.id
    steps = _next_round(run, parent) if parent.rounds else _first_round(run, parent.step)
    if steps:
        return Expanded(name, steps)
    if parent.rounds:
        return Joined(name)
    return Skipped(
        name, f"{parent.step.each} gave no {'finding' if parent.step.over else 'assignment'}", unassigned=True
    )


def _child(parent: Step, name: str, **fields: Any) -> Step:
    return dataclasses.replace(
        parent,
        id=f"{parent.id}.{name}",
        parent=parent.id,
        each="",
        when=None,
        repeat=[r for r in parent.repeat if r.cause],
        **fields,
    )


def _first_round(run: Run, step: Step) -> list[Step]:
    if step.each == EACH_FILES and EACH_FILES not in run.steps:
        return [_child(step, str(number), files=files) for number, files in enumerate(run.recipe.scope.shares, 1)]
    if step.over == "findings":
        found = [one for one in run.steps[step.each].findings if one not in run.refuted]
        groups = filter(None, (found[first :: step.max_workers] for first in range(step.max_workers)))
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
    """A peer that was written to after it had started gets another turn, in which to read that."""
    if not (parent.step.claim and may_repeat(parent, "messages")):
        return []
    return [
        dataclasses.replace(
            child.step,
            id=f"{child.step.id}.round{parent.rounds + 1}",
            after=parent.step.after,
            task="\n\n".join(
                [
                    f"You did this as step {child.step.id}: {child.step.task}",
                    "Your peers have written since. Act on that, and hand off what it changes.",
                    *child.unread,
                ]
            ),
        )
        for child in run.children(parent.step.id)
        if child.state == "done" and child.unread
    ]


def claim(run: Run, task: RunStep) -> Event | None:
    """A peer that has finished takes the task, else the free role that has done least. Each holds one at a time."""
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
    """Whether the peer of a finished task could take one that has yet to start."""
    if not finished.step.claim:
        return False
    return any(task.state == "waiting" and _may_take(finished, task) for task in run.children(finished.step.parent))


def free_peer(run: Run, task: RunStep) -> Worker | None:
    """A peer that has finished its task, and can take this one in place of a new worker."""
    if not task.step.claim:
        return None
    finished = (other for other in run.children(task.step.parent) if other.final and _may_take(other, task))
    return next(filter(None, (run.kept_worker(other.step.id) for other in finished)), None)


def _may_take(finished: RunStep, task: RunStep) -> bool:
    # A worker is tied to the copy in which it started.
    return not task.step.copy and task.step.role in ("", finished.step.role)
