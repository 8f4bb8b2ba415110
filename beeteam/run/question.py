"""A question for the user."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.stored import stored


@stored()
@dataclass(frozen=True)
class Question:
    """A question for the user. One about no step in particular holds up the whole run."""

    kind: str
    header: str
    text: str
    options: dict[str, str]  # label: description
    step: str = ""
    worker: str = ""
    commands: list[str] = field(default_factory=list)  # those that a yes approves
    value: str = ""  # what else a yes acts on, such as a branch's name
