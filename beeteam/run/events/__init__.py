"""The events of a run's log, and how the run's state is derived from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from beeteam.run.events import (  # noqa: F401  (they register their events)
    course,
    lead,
    proof,
    steps,
    sweeps,
    teamwork,
    user,
    workers,
    writers,
)
from beeteam.run.events.registry import decode
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.state import Run
from beeteam.run.stored import dump, load

# What stored data that is not as it was written can raise when it is used.
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError)


def opening(run: Run, log_format: int) -> dict[str, Any]:
    """Returns the first event of a log."""
    return {
        "type": "opened",
        "format": log_format,
        "at": run.opened,
        "run": run.name,
        "task": run.task,
        "plan": dump(run.recipe),
        "seat": dump(run.session),
        "forced": run.forced,
        "settings": dump(run.settings),
    }


def replay(stored: Sequence[dict[str, Any]]) -> Run:
    """Returns the state that a log's events lead to."""
    first = stored[0]
    recipe = load(ResolvedRecipe, first["plan"])
    session = load(Session, first["seat"])
    run = Run(first["run"], recipe, first["task"], session, first["at"])
    run.head = recipe.scope.head
    run.forced = dict(first["forced"])
    run.settings = load(Settings, first["settings"])
    if session.transcript:
        run.lead_transcripts = [session.transcript]
    for step in recipe.steps:
        run.add_step(step)
    catch_up(run, stored[1:])
    return run


def catch_up(run: Run, stored: Sequence[dict[str, Any]]) -> None:
    """Applies stored events. One that cannot be read is passed over, and makes the report incomplete."""
    for data in stored:
        try:
            decode(data).apply(run, float(data["at"]))
        except UNREADABLE:
            run.damage.append(f"its log holds an event that cannot be read: {ascii(data)[:80]}")
