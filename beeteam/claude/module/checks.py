"""Has the client permit and run the checks that the engine wants. Each command is put to the user once."""

from __future__ import annotations

import functools
from collections.abc import Callable

from beeteam.claude.module.channel import Message
from beeteam.engine.referee import client_commands
from beeteam.engine.transaction import LiveRun
from beeteam.run.claims import ClientCommand

_LONGEST_SECONDS = 600  # the client's limit
# The client reads to the end of a pipe and keeps its start. A file cannot be held open by a child that is left behind.
_SHELL = (
    'out=$(mktemp) || exit 127; /bin/sh -c "$1" >"$out" 2>&1; code=$?; tail -c 4000000 "$out"; rm "$out"; exit $code'
)


class Checks:
    """The user's answers are kept in memory only, where no worker can write one."""

    def __init__(self, order: Callable[..., object]) -> None:
        self._order = order
        self._refusals: dict[str, str | None] = {}  # by command: "" if it may run, and None while that is being asked
        self._begun: set[str] = set()

    def carry_out(self, live: LiveRun, wanted: ClientCommand) -> None:
        if wanted.command not in self._refusals:
            self._refusals[wanted.command] = None
            answered = functools.partial(self._answered, wanted.command)
            self._order("permit", answered, command=wanted.command, isApproved=wanted.approved)
        refusal = self._refusals[wanted.command]
        if refusal or (refusal is not None and not wanted.cwd):
            client_commands.done(live, wanted.id, denied=refusal)
        elif refusal is not None and wanted.id not in self._begun:
            self._begun.add(wanted.id)
            self._order(
                "run",
                functools.partial(_ran, wanted.id),
                argv=["/bin/sh", "-c", _SHELL, "check", wanted.command],
                cwd=wanted.cwd,
                env=wanted.env,
                timeoutMs=round(min(wanted.timeout, _LONGEST_SECONDS) * 1000),
            )

    def _answered(self, command: str, _: LiveRun, done: Message) -> None:
        self._refusals[command] = done.get("error") or done["value"]


def _ran(id: str, live: LiveRun, done: Message) -> None:
    if ran := done.get("value"):
        client_commands.done(live, id, code=ran["exitCode"], output=ran["stdout"] + ran["stderr"])
    else:
        client_commands.done(live, id, denied="" if "still running" in done["error"] else done["error"])
