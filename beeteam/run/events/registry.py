"""Maps an event's type to its reducer, which is the function of that name."""

from __future__ import annotations

from collections.abc import Callable

from beeteam.run.state import Event, Run

Reducer = Callable[[Run, Event], None]
REDUCERS: dict[str, Reducer] = {}


def reducer(function: Reducer) -> Reducer:
    REDUCERS[function.__name__] = function
    return function


def release(run: Run, step: str) -> None:
    for worker in run.workers.values():
        if worker.step == step:
            worker.released, worker.parked, worker.mail = True, False, []
    run.questions = [question for question in run.questions if question.step != step]
