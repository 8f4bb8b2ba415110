"""Hands an event to its handler, with the run locked."""

from __future__ import annotations

from pathlib import Path

from beeteam.engine.live import changing
from beeteam.host import lead, worker
from beeteam.host.event import HookEvent, Reply
from beeteam.host.identity import Caller
from beeteam.store.runs import RunFolder


def route(event: HookEvent, caller: Caller) -> Reply:
    with changing(RunFolder(Path(caller.root), caller.rules["run"])) as live:
        if live.run.closed:
            return Reply()
        return worker.handle(live, event, caller.worker) if caller.worker else lead.handle(live, event)
