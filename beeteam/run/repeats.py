"""How often a step may be done again."""

from __future__ import annotations

from beeteam.run.recipe import DEFAULT_REPEATS
from beeteam.run.state import RunStep


def may_repeat(progress: RunStep, cause: str) -> bool:
    """For one of the built-in causes, whose bound the step's `repeat` may set."""
    bounds = (repeat.times for repeat in progress.step.repeat if repeat.cause == cause)
    return progress.repeats[cause] < next(bounds, DEFAULT_REPEATS[cause])
