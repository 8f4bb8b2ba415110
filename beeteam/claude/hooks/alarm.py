"""Wakes the lead when a probe or a shutdown needs a look, and no other event would. It runs in the background."""

from __future__ import annotations

import time

from beeteam.claude import processes
from beeteam.guard import identity
from beeteam.guard.event import HookEvent, Reply
from beeteam.names import PROBE_PREFIX

_PUBLISHING = 15  # seconds that the hook beside this one may take to publish the deadline


def wait(event: HookEvent) -> Reply:
    message = event.input.get("message")
    shutdown = isinstance(message, dict) and message.get("type") == "shutdown_request"
    client, patience = processes.client_pid(), time.time() + _PUBLISHING
    while shutdown or event.argument("name").startswith(PROBE_PREFIX):
        time.sleep(2)
        caller = identity.identify(event)
        if caller is None or not processes.alive(client):
            break
        if not caller.rules["deadline"]:
            if time.time() > patience:
                break
            continue
        if time.time() > caller.rules["deadline"]:
            return Reply(objection="bee-team needs to check on its workers. End your turn.")
    return Reply()
