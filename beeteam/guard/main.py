"""Where every hook enters Python: it reads the event, asks for a reply and prints it. A crash never blocks the user."""

from __future__ import annotations

import json
import sys

from beeteam.guard.event import HookEvent, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Python itself exits 2 on a missing file. Only this code becomes the client's blocking 2, in hooks/call-python.
EXIT_BLOCK = 42


def main(respond: Callable[[HookEvent], Reply]) -> int:
    """Answers the event on stdin with `respond`, and returns the exit code."""
    try:
        fields = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return 0
    if not isinstance(fields, dict):
        return 0
    event = HookEvent(fields)
    try:
        reply = respond(event)
    except Exception as error:
        from beeteam.guard import crashes

        reply = crashes.record(event, error)
    if reply.objection:
        sys.stderr.buffer.write(reply.objection.encode("utf-8", "replace") + b"\n")
        return EXIT_BLOCK
    sys.stdout.write(reply.printed())
    return 0
