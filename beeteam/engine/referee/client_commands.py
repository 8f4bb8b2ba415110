"""Has the client permit a model's command, so that the user's rules hold for it. The driver carries the request."""

from __future__ import annotations

import os
import time

from beeteam.engine.transaction import LiveRun, changing
from beeteam.run.claims import ClientCommand
from beeteam.run.events.proof import CommandRan, CommandWanted
from beeteam.store import side_files
from beeteam.store.runs import RunFolder

_POLL_SECONDS = 0.03


def refusal(folder: RunFolder, step: str, command: str, approved: bool) -> str | None:
    """Returns why the client refuses the command, or None. An `approved` one meets only rules that deny.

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
    return str(answer["denied"]) or None


def done(live: LiveRun, id: str, *, denied: str) -> None:
    """Passes the client's answer to the job that waits. `denied` is its reason, if it refused."""
    if id in live.run.client_commands:
        side_files.CLIENT_ANSWER.of(id).write(live.folder, {"denied": denied})
        live.record(CommandRan(id))
