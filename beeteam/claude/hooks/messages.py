"""A worker's messages, as its tool calls send and receive them."""

from __future__ import annotations

from beeteam.engine.supervision import messages
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent, Reply, deny, rewrite, specific
from beeteam.names import LEAD
from beeteam.run.events.steps import Replied
from beeteam.run.worker import Worker

_CARRIED = "carried by bee-team"  # module/teamwork.ts answers a call with this summary


def send(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """Gives the message to the engine, and keeps the client from delivering it as well."""
    text = event.argument("message")
    call = event.text("tool_use_id")
    if not text.strip() or worker.step not in live.run.steps:
        return Reply()
    to = event.argument("to") or LEAD
    try:
        receipt = live.run.calls.get(call) or messages.send(live, worker.step, to, text)
    except Refusal as refusal:
        return deny(event, str(refusal))
    if call:
        live.record(Replied(call, receipt))
    if live.run.driver == "module":
        return rewrite(event, {"to": LEAD, "summary": _CARRIED, "message": receipt})
    if to == LEAD and worker.teammate:  # The lead's turn is what shows the user the engine's line.
        return Reply()
    # A command hook can stop a call in no other way.
    return deny(event, f"This is no error: bee-team has taken the message. {receipt}")


def deliver(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """Adds the worker's unread messages to the result of its tool call."""
    if worker.state != "working" or not live.run.steps[worker.step].unread:
        return Reply()
    return specific(event, additionalContext=messages.read(live, worker.step))
