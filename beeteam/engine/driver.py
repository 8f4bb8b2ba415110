"""What the engine needs of a driver, which starts the workers and talks to the user."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeVar

from beeteam.engine.effects import Effect
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.observations import Call
from beeteam.run.state import Run
from beeteam.run.worker import Worker

Output = TypeVar("Output", covariant=True)


class Witness(Protocol):
    """Knows what the workers did."""

    def tool_calls(self, run: Run) -> Sequence[Call]:
        """Returns the calls that the run's workers really made."""

    def unstored_handoff(self, worker: Worker) -> str:
        """Returns the last text in which the worker tried to hand off, or ""."""


class Driver(Witness, Protocol[Output]):
    """Carries out a run's effects."""

    def has_loose_ends(self, run: Run) -> bool:
        """Says whether it has something of its own to clear away before the run may close."""

    def carry_out(self, live: LiveRun, effects: list[Effect]) -> Output:
        """Does the effects, or turns them into orders for whoever does."""
