"""What an event is, and the names under which events are stored."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from beeteam.run import stored
from beeteam.run.state import Run


class Event(Protocol):
    def apply(self, run: Run, at: float) -> None:
        """Changes the run. An event that does not fit the state, such as a repeated one, changes nothing."""


E = TypeVar("E", bound=Event)
TYPES: dict[str, type[Event]] = {}
_NAMES: dict[type, str] = {}


def event(name: str, *, renamed: Mapping[str, str] = {}, **nested: stored.Loader) -> Callable[[type[E]], type[E]]:
    """Gives an event class its stored name. The keywords are those of `stored`."""

    def register(kind: type[E]) -> type[E]:
        TYPES[name] = kind
        _NAMES[kind] = name
        return stored.stored(renamed=renamed, **nested)(kind)

    return register


def encode(happened: Event, at: float) -> dict[str, Any]:
    """Returns the event as it is stored in the log."""
    return {"type": _NAMES[type(happened)], **stored.dump(happened), "at": at}


def decode(data: dict[str, Any]) -> Event:
    """Returns the event that an entry of the log stands for."""
    return stored.load(TYPES[data["type"]], data)


def release(run: Run, step: str) -> None:
    """Releases the step's workers, and drops the open questions about it."""
    for worker in run.workers.values():
        if worker.step == step:
            worker.release()
    run.questions = [question for question in run.questions if question.step != step]
