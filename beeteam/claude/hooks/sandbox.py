"""Serves a /team: command from the `Stop` hook when the Bash sandbox confines the command's own ! line.

In the sandbox that line cannot write to the plugin's data folder, see the client's process or reach GitHub. Hooks run
outside it. So the line only prints a ticket, and the hook serves the command if it finds the ticket in the transcript.
A command whose line did not run, because a setting or the user forbade it, has no ticket and is not served.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import time

from beeteam.claude import sessions
from beeteam.claude.slash import stash
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.store import files

_TRANSCRIPT_LAG = 2.0
_TAIL = 1 << 20
_STALE_SECONDS = 900


def own_folder() -> str:
    """Returns the temporary folder of the sandbox that this process is in, or "" if it is in none."""
    folder = os.environ.get("TMPDIR", "")
    if not folder or not os.environ.get("SANDBOX_RUNTIME"):
        return ""
    return os.path.realpath(folder)


def postpone(session: str) -> str:
    """Returns what the ! line prints in place of serving the command, or "" if nothing confines it."""
    path = _stash(session)
    if not os.path.isfile(path) or files.can_write(os.path.dirname(path)):
        return ""
    ticket = f"{_ticket(path)}-{os.fsencode(own_folder()).hex()}"
    return f'bee-team answers this command from its Stop hook ({ticket}). Answer "." and end your turn.'


def postponed(event: HookEvent) -> tuple[str, str] | None:
    """Returns, at `Stop`, the command that is still to be served and the sandbox's folder from its ticket."""
    path = _stash(event.session)
    if not os.path.isfile(path):
        return None
    ticket = _ticket(path)
    deadline = time.monotonic() + _TRANSCRIPT_LAG
    while True:
        rows = list(transcript.rows(event.text("transcript_path"), ticket.encode(), _TAIL))
        match = re.search(rf"{ticket}-((?:[0-9a-f]{{2}})*)", json.dumps(rows))
        if match:
            command = str(files.read_json(path)["command_name"]).removeprefix(stash.COMMAND_PREFIX)
            return command, os.fsdecode(bytes.fromhex(match[1]))
        if time.monotonic() > deadline:
            forget(event.session)
            return None
        time.sleep(0.1)


def forget(session: str) -> None:
    """Drops the session's waiting command."""
    with contextlib.suppress(OSError):
        os.unlink(_stash(session))


def forget_stale() -> None:
    """Drops the commands that have waited too long. While any session has one, every hook starts Python."""
    with contextlib.suppress(OSError), os.scandir(files.data_path("stash")) as waiting:
        for entry in waiting:
            if entry.stat().st_mtime < time.time() - _STALE_SECONDS:
                os.unlink(entry.path)


def _stash(session: str) -> str:
    return sessions.file_for("stash", session)


def _ticket(path: str) -> str:
    return f"ticket {os.stat(path).st_mtime_ns:x}"
