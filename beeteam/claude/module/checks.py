"""Has the client permit the checks that the engine wants. Each command is put to the user once."""

from __future__ import annotations

import functools
from collections.abc import Callable

from beeteam.claude.module.channel import Message
from beeteam.engine.referee import client_commands
from beeteam.engine.transaction import LiveRun
from beeteam.run.claims import ClientCommand


class Checks:
    """Asks for permission to run checks. The answers are kept in memory only, where no worker can write one."""

    def __init__(self, order: Callable[..., object]) -> None:
        self._order = order
        self._refusals: dict[str, str | None] = {}  # by command: "" if it may run, and None while that is being asked

    def carry_out(self, live: LiveRun, wanted: ClientCommand) -> None:
        """Gives the engine the user's answer about a command, or asks for it if it is not known yet."""
        if wanted.command not in self._refusals:
            self._refusals[wanted.command] = None
            answered = functools.partial(self._answered, wanted.command)
            self._order("permit", answered, command=wanted.command, isApproved=wanted.approved)
        refusal = self._refusals[wanted.command]
        if refusal is not None:
            client_commands.done(live, wanted.id, denied=refusal)

    def _answered(self, command: str, _: LiveRun, done: Message) -> None:
        self._refusals[command] = done.get("error") or done["value"]
