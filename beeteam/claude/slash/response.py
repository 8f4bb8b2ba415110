"""What a slash command comes to, whichever driver serves it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from beeteam.claude.lead.actions import Action
from beeteam.store.runs import RunFolder


class Response(NamedTuple):
    told: Sequence[str] = ()  # Markdown, for the user
    folder: RunFolder | None = None  # the run to drive from here on
    calls: Sequence[Action] = ()  # tool calls that belong to no run, such as a question about a suggestion
