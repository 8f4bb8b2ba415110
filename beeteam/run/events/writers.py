"""Events of runs that write: plans, held handoffs, proof and rework."""

from __future__ import annotations

from beeteam.run.events.registry import reducer
from beeteam.run.question import Question
from beeteam.run.recipe import Step
from beeteam.run.state import Event, Run
from beeteam.run.stored import load


@reducer
def added(run: Run, event: Event) -> None:
    run.add_step(load(Step, event["spec"]))


@reducer
def plan_moved(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    progress.rejections += not event["state"]
    progress.plan, progress.nudges = event["state"], 0


@reducer
def remarked(run: Run, event: Event) -> None:
    run.steps[event["step"]].remarks.append(event["text"])


@reducer
def held_back(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    progress.held, progress.holds = event["reason"], progress.holds + 1


@reducer
def took_over(run: Run, event: Event) -> None:
    run.steps[event["step"]].takes_over = True


@reducer
def seen_red(run: Run, event: Event) -> None:
    run.frozen, run.test_command = sorted({*run.frozen, *event["files"]}), event["command"]


@reducer
def command_declined(run: Run, event: Event) -> None:
    run.declined += event["commands"]


@reducer
def reworked(run: Run, event: Event) -> None:
    run.reworks += 1


@reducer
def offered(run: Run, event: Event) -> None:
    run.offer = load(Question, event["question"]) if event["question"] else None
