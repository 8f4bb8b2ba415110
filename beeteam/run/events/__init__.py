"""How each event changes a run. An event that does not fit the state, such as a repeat, changes nothing."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.run.events import course, lead, steps, workers, writers  # noqa: F401  (they register their reducers)
from beeteam.run.events.registry import REDUCERS
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.state import Event, Run
from beeteam.run.stored import load


def replay(events: Sequence[Event]) -> Run:
    first = events[0]
    run = Run(
        first["run"], load(ResolvedRecipe, first["plan"]), first["task"], load(Session, first["seat"]), first["at"]
    )
    run.head = run.recipe.scope.head
    run.forced = first["forced"]
    run.settings = load(Settings, first["settings"])
    run.lead_transcripts = [run.session.transcript] if run.session.transcript else []
    for step in run.recipe.steps:
        run.add_step(step)
    for event in events[1:]:
        apply(run, event)
    return run


def apply(run: Run, event: Event) -> None:
    REDUCERS[event["type"]](run, event)
