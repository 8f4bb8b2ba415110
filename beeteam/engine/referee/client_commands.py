"""Has the client run a check, so that the user's rules and sandbox hold for it. The driver carries the request."""

from __future__ import annotations

import os
import time

from beeteam.engine.transaction import LiveRun, changing
from beeteam.run.claims import ClientCommand
from beeteam.run.events.proof import CommandRan, CommandWanted
from beeteam.store.runs import RunFolder

_POLL_SECONDS = 0.03


def refusal(folder: RunFolder, step: str, command: str, approved: bool) -> str | None:
    """Why the client does not permit the command, or None if it does. An `approved` one meets only rules that deny.

    It waits for the module driver's loop, so only the job of `step` may call it, with the run unlocked.
    """
    wanted = ClientCommand(os.urandom(6).hex(), step, command, "", {}, 0, approved)
    with changing(folder) as live:
        live.record(CommandWanted(wanted))
    while (answer := folder.load(f"commands/{wanted.id}")) is None:
        time.sleep(_POLL_SECONDS)
    (folder.path / "commands" / f"{wanted.id}.json").unlink()
    return str(answer["denied"]) or None


def done(live: LiveRun, id: str, *, code: int | None = None, output: str = "", denied: str = "") -> None:
    """`code` is None for a command that hit its time limit. `denied` is why it was not run at all."""
    if id in live.run.client_commands:
        live.folder.save(f"commands/{id}", {"code": code, "output": output, "denied": denied})
        live.record(CommandRan(id))
