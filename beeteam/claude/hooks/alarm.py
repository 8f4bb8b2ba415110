"""Wakes a waiting lead when the engine has work for it that no worker's notice would announce.

`Stop` has two hooks, which start together. The first gives the lead its block, and leaves a note that says whether the
lead now waits. The second is `wait`, which takes that note and then keeps the run moving until something is due.

An interactive client runs `wait` in the background. `claude -p` runs it before it lets the turn end, and that is put to
use: the client stops subagents ten minutes after the last turn, and a turn that has not ended starts no such clock.
"""

from __future__ import annotations

import contextlib
import os
import time

from beeteam.claude import processes, sessions
from beeteam.guard.event import HookEvent, Reply
from beeteam.guard.identity import Caller
from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WAKE_UP = "bee-team has news. End your turn."
_POLL_SECONDS = 0.2
_QUIET_SECONDS = 2.0  # A worker's notice wakes the lead within this time, and then the alarm is not needed.
_START_SECONDS = 20  # how long the first hook may take to start
_LIFE_SECONDS = 3300  # The client ends a hook after an hour. Waking the lead before that starts a new alarm.


def set_by(event: HookEvent, respond: Callable[[HookEvent], Reply]) -> Reply:
    """Gives the first hook's reply to `Stop`, and leaves the note for the second."""
    silence(event.session)
    _leave_note(event.session, str(os.getpid()))
    note = "busy"
    try:
        reply = respond(event)
        if "hookSpecificOutput" not in reply.output:
            note = "waits"
        return reply
    finally:
        _leave_note(event.session, note)


def silence(session: str) -> None:
    """Ends the session's alarm, since its lead is awake."""
    for kind in ("stops", "alarms"):
        with contextlib.suppress(OSError):
            os.unlink(sessions.file_for(kind, session))


def wait(event: HookEvent, lead: Caller) -> Reply:
    """Keeps the run moving while the lead waits, and objects to the stop as soon as the lead has work."""
    from pathlib import Path

    from beeteam.claude.lead import driver
    from beeteam.engine.transaction import changing
    from beeteam.store.runs import RunFolder

    if _take_note(event.session) != "waits":
        return Reply()
    alarm_id = os.urandom(8).hex()
    client = processes.client_pid()
    expiry = time.monotonic() + _LIFE_SECONDS
    files.replace(sessions.file_for("alarms", event.session), alarm_id.encode(), durable=False)
    folder = RunFolder(Path(lead.root), lead.rules["run"])
    seen_size = 0
    at_work: set[str] = set()
    look_at = 0.0
    while folder.marker.exists() and _read("alarms", event.session) == alarm_id:
        size = folder.log.stat().st_size
        if size != seen_size:
            seen_size = size
            run = folder.read()
            were_at_work = at_work
            at_work = {worker.name for worker in run.workers.values() if worker.state in ("working", "released")}
            # Under `claude -p`, the notice of a worker that has stopped is delivered only when this hook has ended.
            if run.paused or (run.session.headless and (were_at_work - at_work or not at_work)):
                break
            look_at = time.monotonic() + _QUIET_SECONDS
        elif time.monotonic() > look_at:
            if not processes.alive(client):
                break
            with changing(folder) as live:
                due = driver.has_work(live)
            if (due or time.monotonic() > expiry) and _read("alarms", event.session) == alarm_id:
                return Reply(objection=WAKE_UP)
            look_at = time.monotonic() + _QUIET_SECONDS
        time.sleep(_POLL_SECONDS)
    return Reply()


def _leave_note(session: str, note: str) -> None:
    with contextlib.suppress(OSError):
        files.replace(sessions.file_for("stops", session), note.encode(), durable=False)


def _take_note(session: str) -> str:
    """Waits for the first hook's note and returns it. Until that hook has its reply, the note is its process id."""
    patience = time.monotonic() + _START_SECONDS
    while True:
        note = _read("stops", session)
        if note in ("waits", "busy"):
            silence(session)
            return note
        may_still_come = processes.alive(int(note)) if note.isdigit() else time.monotonic() < patience
        if not may_still_come:
            return _read("stops", session)
        time.sleep(_POLL_SECONDS)


def _read(kind: str, session: str) -> str:
    try:
        with open(sessions.file_for(kind, session), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
