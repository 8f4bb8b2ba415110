"""Wakes the lead when the probe never answers, since no other event would. It runs in the background."""

from __future__ import annotations

import time

from beeteam.host import identity
from beeteam.host.event import HookEvent, Reply
from beeteam.names import PROBE_PREFIX


def wait_for_probe(event: HookEvent) -> Reply:
    while event.argument("name").startswith(PROBE_PREFIX):
        caller = identity.identify(event)
        if caller is None or not caller.rules["probe_deadline"]:
            break
        if time.time() > caller.rules["probe_deadline"]:
            return Reply(objection="The skill probe has not answered. End your turn, and the run goes on without it.")
        time.sleep(0.5)
    return Reply()
