"""Carries what the user typed from UserPromptExpansion to the command's ! line, past any shell."""

from __future__ import annotations

import os

from beeteam.claude import processes, sessions
from beeteam.guard.event import HookEvent
from beeteam.store import files

COMMAND_PREFIX = "team:"


def _path(session: str) -> str:
    return sessions.file_for("stash", session)


def put(event: HookEvent) -> None:
    if event.session and event.text("command_name").startswith(COMMAND_PREFIX):
        files.write_json(_path(event.session), {**event.fields, "pid": processes.client_pid()})


def take(session: str, command: str) -> HookEvent | None:
    fields = files.read_json(_path(session))
    if not fields:
        return None
    os.unlink(_path(session))
    return HookEvent(fields) if fields["command_name"] == COMMAND_PREFIX + command else None
