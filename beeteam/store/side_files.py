"""The JSON files that a run keeps beside its log, each declared once with its stored name and its type.

Those that hold plain data are declared here. One that holds a class of a later layer is declared in that layer.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from beeteam.run import stored
from beeteam.run.events.proof import ClaimsMade
from beeteam.run.rehearsal import Rehearsal
from beeteam.store.runs import RunFolder, Unreadable

if TYPE_CHECKING:
    from pydantic import BaseModel

T = TypeVar("T")
Model = TypeVar("Model", bound="BaseModel")


def _unchanged(value: Any) -> Any:
    return value


@dataclasses.dataclass(frozen=True)
class SideFile(Generic[T]):
    """A file in a run's folder that holds a T. A `{}` in the name stands for a key, which `of` fills in."""

    name: str
    from_json: Callable[[Any], T] = _unchanged
    to_json: Callable[[T], object] = _unchanged

    def of(self, key: str) -> SideFile[T]:
        """Returns the file of this kind for one step, lane, worker or other key."""
        return dataclasses.replace(self, name=self.name.format(key))

    def path(self, folder: RunFolder) -> Path:
        """Returns where the file lies, whether or not it exists."""
        return folder.path / f"{self.name}.json"

    def read(self, folder: RunFolder) -> T | None:
        """Returns what the file holds, or None if nothing is stored. Raises Unreadable."""
        data = self.read_json(folder)
        return None if data is None else self.from_json(data)

    def require(self, folder: RunFolder) -> T:
        """Returns what the file holds. Raises Unreadable, also if nothing is stored."""
        value = self.read(folder)
        if value is None:
            raise Unreadable(f"{self.path(folder)} is gone. To end the run with a partial report: bee-team cancel")
        return value

    def read_json(self, folder: RunFolder) -> Any:
        """Returns the data just as it is stored, or None if nothing is."""
        return folder.load(self.name)

    def write(self, folder: RunFolder, value: T | None) -> None:
        """Replaces what the file holds. None empties it."""
        folder.save(self.name, None if value is None else self.to_json(value))


def for_class(name: str, kind: type[T]) -> SideFile[T]:
    """Declares a file that holds an instance of a `@stored` class."""
    return SideFile(name, stored.one(kind), stored.dump)


def for_model(name: str, model: type[Model]) -> SideFile[Model]:
    """Declares a file that holds an instance of a pydantic model."""
    return SideFile(name, model.model_validate, model.model_dump)


# The project
START_STAMPS: SideFile[dict[str, str]] = SideFile("tree")  # of each file, as the run found it
WRITERS_STAMPS: SideFile[dict[str, str]] = SideFile("left-by-writers")  # of the files that finished writers changed
START_SNAPSHOT: SideFile[str] = SideFile("start")
COMMIT_SNAPSHOT: SideFile[str] = SideFile("commits/{}")  # by commit

# Handoffs
CLAIMS = for_class("claims/{}", ClaimsMade)  # by step
TRIED_INPUTS: SideFile[list[str]] = SideFile("tried")
ACCEPTED_REPLY: SideFile[str] = SideFile("replies/{}")  # by worker: the text of its last accepted handoff
LATE_REPLY: SideFile[str] = SideFile("late/{}")  # by worker: a handoff that came too late to count

# Workers' copies, by step
INCLUDED: SideFile[list[str]] = SideFile("included/{}")  # the paths that handoffs have named as work
LEFT_OUT: SideFile[dict[str, str]] = SideFile("left-out/{}")  # the reason, by path
TOLD_OF_LEFT_OUT: SideFile[bool] = SideFile("told-left-out/{}")
CHECKS_LAID: SideFile[int] = SideFile("laid/{}")  # the step's `order` when others' checks were last put in its copy
WORK_TO_RESTORE: SideFile[str] = SideFile("renewing/{}")  # a snapshot, while the copy is made anew

# What the engine has run
REHEARSAL = for_class("rehearsal", Rehearsal)
RESULT: SideFile[Any] = SideFile("results/{}/result")  # by a hash of what the result depends on
GATE_RESULTS: SideFile[dict[str, dict[str, Any]]] = SideFile("checks")  # by label
SUITE_OUTPUT: SideFile[list[str]] = SideFile("suite-output")  # the files that the suite writes
CLIENT_ANSWER: SideFile[dict[str, str]] = SideFile("commands/{}")  # by the id of the command that it was asked about

# After the report
REVIEW_UNPOSTED: SideFile[bool] = SideFile("unposted")
FILED_ISSUES: SideFile[dict[str, dict[str, Any]]] = SideFile("issues")
