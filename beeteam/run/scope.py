"""The diff or the files that a run covers."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.stored import stored


@stored("text diff head tip shares left_out")
@dataclass(frozen=True)
class Scope:
    """What code found out about the changes or files that a run is about."""

    text: str = ""  # for the briefs and the report, one line
    diff: str = ""
    head: str = ""  # the commit under review
    tip: str = ""  # what to ask to learn whether the head has moved
    shares: list[list[str]] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # path: why no worker gets it
