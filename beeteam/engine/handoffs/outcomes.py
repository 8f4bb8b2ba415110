"""What can become of a handoff. `feedback` is what its author must be told, if anything."""

from __future__ import annotations

from typing import Literal, NamedTuple, Union

from beeteam.text import printable


class WorkRejected(Exception):
    """The work behind a handoff does not pass. The message tells its worker why."""


class Settled(NamedTuple):
    """The step is done, or has failed for good."""

    state: str
    feedback: str = ""


class SentBack(NamedTuple):
    """The worker must mend something, and hand off again."""

    cause: Literal["malformed", "citations", "gate", "tip", "messages"]
    reasons: list[str]

    @property
    def feedback(self) -> str:
        return printable("\n".join(["The handoff was not accepted.", *self.reasons, "Hand off the whole block again."]))


class Waiting(NamedTuple):
    """The worker waits for the user, or for its plan to be judged."""

    feedback: str = ""


class Ignored(NamedTuple):
    """The step no longer takes a handoff from this worker, or has answered this very one before."""

    repeated: bool = False
    feedback: str = ""


Reception = Union[Settled, SentBack, Waiting, Ignored]
