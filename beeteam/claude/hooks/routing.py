"""Hands an event to its handler, with the run locked."""

from __future__ import annotations

from pathlib import Path

from beeteam.claude.hooks import lead, worker
from beeteam.engine.transaction import changing
from beeteam.guard.event import HookEvent, Reply
from beeteam.guard.identity import Caller
from beeteam.store.runs import RunFolder


def route(event: HookEvent, caller: Caller) -> Reply:
    """Returns the answer of the worker's or the lead's handler. A closed run answers nothing."""
    with changing(RunFolder(Path(caller.root), caller.rules["run"])) as live:
        if live.run.closed:
            return Reply()
        if caller.worker:
            return worker.handle(live, event, caller.worker)
        return lead.handle(live, event)
