"""Events that move steps."""

from __future__ import annotations

import dataclasses

from beeteam.run.events.registry import reducer, release
from beeteam.run.recipe import Step
from beeteam.run.state import Event, Run, RunStep, StepState
from beeteam.run.stored import load


def _settle(run: Run, event: Event, state: StepState, note: str) -> RunStep | None:
    progress = run.steps[event["step"]]
    if progress.settled or run.result:
        return None
    progress.state, progress.reason, progress.ended = state, event.get("reason", ""), event["at"]
    run.lead.notes.append(f"{event['step']} {state}: {note}")
    release(run, event["step"])
    return progress


@reducer
def accepted(run: Run, event: Event) -> None:
    if progress := _settle(run, event, "done", event["summary"]):
        progress.flags, progress.cut_short = event["flags"], event.get("cut_short", False)
        progress.assignments, progress.approves = event.get("assignments", []), event.get("approves", False)
        for recipient, text in event.get("messages", []):
            run.steps[recipient].inbox.append(text)


@reducer
def expanded(run: Run, event: Event) -> None:
    parent, steps = run.steps[event["step"]], [load(Step, step) for step in event["steps"]]
    parent.rounds += 1
    parent.step = dataclasses.replace(parent.step, after=[*parent.step.after, *(step.id for step in steps)])
    for progress in run.children(event["step"]):
        progress.read = len(progress.inbox)
    order = list(run.steps)
    for step in steps:
        run.add_step(step)
    place = order.index(event["step"])
    run.steps = {name: run.steps[name] for name in [*order[:place], *(step.id for step in steps), *order[place:]]}


@reducer
def claimed(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    if not progress.step.role:
        progress.step = dataclasses.replace(progress.step, role=event["role"])
        progress.worker = run.free_name(event["role"])


@reducer
def joined(run: Run, event: Event) -> None:
    run.steps[event["step"]].state = "done"


@reducer
def reopened(run: Run, event: Event) -> None:
    """The step's work no longer holds, and a new worker does it again."""
    progress = run.steps[event["step"]]
    release(run, event["step"])
    if progress.worker in run.workers:
        progress.worker = run.free_name(progress.step.role)
    progress.state, progress.ended, progress.commit, progress.approves = "waiting", 0, run.head, False
    progress.nudges = progress.bounces = progress.malformed = progress.holds = 0
    progress.held, progress.takes_over = "", False
    run.lead.notes.append(f"{event['step']} is open again: {event['reason']}")


@reducer
def tip_moved(run: Run, event: Event) -> None:
    run.head, run.moves = event["head"], run.moves + 1


@reducer
def told_of_tip(run: Run, event: Event) -> None:
    run.steps[event["step"]].commit = run.head


@reducer
def failed(run: Run, event: Event) -> None:
    _settle(run, event, "failed", event["reason"])


@reducer
def skipped(run: Run, event: Event) -> None:
    if progress := _settle(run, event, "skipped", event["reason"]):
        progress.unassigned = event.get("unassigned", False)


@reducer
def switched_on(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    if progress.state == "skipped":
        progress.state, progress.reason, progress.ended = "waiting", "", 0
        run.lead.notes.append(f"{event['step']} runs after all: {event['reason']}")


@reducer
def revived(run: Run, event: Event) -> None:
    run.steps[event["step"]].state = "running"


@reducer
def bounced(run: Run, event: Event) -> None:
    run.steps[event["step"]].bounces += 1


@reducer
def malformed(run: Run, event: Event) -> None:
    run.steps[event["step"]].malformed += 1


@reducer
def nudged(run: Run, event: Event) -> None:
    run.steps[event["step"]].nudges += 1


@reducer
def replied(run: Run, event: Event) -> None:
    run.calls[event["call"]] = event["feedback"]


@reducer
def tree_changed(run: Run, event: Event) -> None:
    for path in event["paths"]:
        run.changes.setdefault(path, event["steps"])
