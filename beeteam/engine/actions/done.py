"""What one of the engine's own steps found."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from beeteam.run.events.registry import Event


class Done(NamedTuple):
    """`outcomes` and `feedback` are by lane, and `saved` is for the run's folder."""

    summary: str
    outcomes: dict[str, str] | None = None
    feedback: dict[str, str] | None = None
    events: Collection[Event] = ()
    saved: dict[str, Any] | None = None
