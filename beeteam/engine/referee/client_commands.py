"""Has the client permit a model's command, so that the user's rules hold for it. The driver carries the request."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from beeteam.engine.transaction import LiveRun, changing
from beeteam.errors import CannotRun
from beeteam.run.claims import ClientCommand
from beeteam.run.events.proof import CommandRan, CommandWanted
from beeteam.store import side_files
from beeteam.store.runs import RunFolder

_POLL_SECONDS = 0.03


class Permission(NamedTuple):
    """The client's answer about a command."""

    is_given: bool
    reason: str = ""  # for a refusal


def require(folder: RunFolder, step: str, command: str, approved: bool) -> None:
    """Raises CannotRun if the client refuses the command. An `approved` one meets only rules that deny.

    It waits for the module driver's loop, so only the job of `step` may call it, with the run unlocked.
    """
    wanted = ClientCommand(os.urandom(6).hex(), step, command, "", {}, 0, approved)
    with changing(folder) as live:
        live.record(CommandWanted(wanted))
    answer_file = side_files.CLIENT_ANSWER.of(wanted.id)
    while answer_file.read(folder) is None:
        time.sleep(_POLL_SECONDS)
    answer = answer_file.require(folder)
    answer_file.path(folder).unlink()
    if "denied" in answer:
        raise CannotRun(f"Claude Code did not run the command: {answer['denied']}")


def done(live: LiveRun, id: str, permission: Permission) -> None:
    """Passes the client's answer to the job that waits."""
    if id in live.run.client_commands:
        answer = {} if permission.is_given else {"denied": permission.reason}
        side_files.CLIENT_ANSWER.of(id).write(live.folder, answer)
        live.record(CommandRan(id))
