"""Has the client permit the checks that the engine wants. Each command is put to the user once."""

from __future__ import annotations

import functools
from collections.abc import Callable

from beeteam.claude.module.channel import Message, OrderRefused, value_of
from beeteam.engine.referee import client_commands
from beeteam.engine.referee.client_commands import Permission
from beeteam.engine.transaction import LiveRun
from beeteam.run.claims import ClientCommand


class Checks:
    """Asks for permission to run checks. The answers are kept in memory only, where no worker can write one."""

    def __init__(self, order: Callable[..., object]) -> None:
        self._order = order
        self._asked: set[str] = set()
        self._answers: dict[str, Permission] = {}  # by command

    def carry_out(self, live: LiveRun, wanted: ClientCommand) -> None:
        """Gives the engine the user's answer about a command, or asks for it if it is not known yet."""
        if wanted.command not in self._asked:
            self._asked.add(wanted.command)
            answered = functools.partial(self._answered, wanted.command)
            self._order("permit", answered, command=wanted.command, isApproved=wanted.approved)
        if wanted.command in self._answers:
            client_commands.done(live, wanted.id, self._answers[wanted.command])

    def _answered(self, command: str, _: LiveRun, done: Message) -> None:
        try:
            value_of(done)
        except OrderRefused as why:
            self._answers[command] = Permission(is_given=False, reason=str(why))
        else:
            self._answers[command] = Permission(is_given=True)
