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
    """Keeps a /team: command that was typed, with its client's process id."""
    if event.session and event.text("command_name").startswith(COMMAND_PREFIX):
        files.write_json(_path(event.session), {**event.fields, "pid": processes.client_pid()})


def put_back(typed: HookEvent, **more: str) -> None:
    """Keeps a command that `awaits` a draft from the lead, or the user's answer to one."""
    files.write_json(_path(typed.session), {**typed.fields, **more})


def note_answer(event: HookEvent) -> None:
    """Keeps the answer to a question, if it is the one that a command awaits."""
    fields = files.read_json(_path(event.session)) or {}
    answer = event.response.mapping("answers").get(fields.get("question", ""))
    if answer:
        put_back(HookEvent(fields), answer=str(answer))


def awaited(event: HookEvent) -> tuple[str, str] | None:
    """Returns, at `Stop`, the name and the sandbox's folder of a command that has now got what it awaited."""
    typed = HookEvent(files.read_json(_path(event.session)) or {})
    if not typed.text("awaits"):
        return None
    if typed.text("awaits") == "draft":
        put_back(typed, draft=event.text("last_assistant_message"))
    return typed.text("command_name").removeprefix(COMMAND_PREFIX), typed.text("sandbox_folder")


def take(session: str, command: str) -> HookEvent | None:
    """Empties the session's stash, and returns what was typed if it was that command."""
    fields = files.read_json(_path(session))
    if not fields:
        return None
    os.unlink(_path(session))
    if fields["command_name"] != COMMAND_PREFIX + command:
        return None
    return HookEvent(fields)
