"""What one of the engine's own steps found."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from beeteam.run.events.registry import Event
from beeteam.store.side_files import SideFile


class Done(NamedTuple):
    """The result of a step. `outcomes` and `feedback` are by lane, and `saved` has new values for side files."""

    summary: str
    outcomes: dict[str, str] | None = None
    feedback: dict[str, str] | None = None
    events: Collection[Event] = ()
    saved: Mapping[SideFile[Any], object] | None = None
