"""Wakes the lead when a probe or a shutdown is overdue, since no other event would. It runs in the background."""

from __future__ import annotations

import time

from beeteam.host import identity, processes
from beeteam.host.event import HookEvent, Reply
from beeteam.names import PROBE_PREFIX


def wait(event: HookEvent) -> Reply:
    message = event.input.get("message")
    shutdown = isinstance(message, dict) and message.get("type") == "shutdown_request"
    while shutdown or event.argument("name").startswith(PROBE_PREFIX):
        time.sleep(2)  # also lets the hook beside this one publish the deadline
        caller = identity.identify(event)
        if caller is None or not caller.rules["deadline"] or not processes.alive(processes.client_pid()):
            break
        if time.time() > caller.rules["deadline"]:
            return Reply(objection="bee-team: a worker has not answered in time. End your turn, and a block follows.")
    return Reply()
