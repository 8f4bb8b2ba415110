"""Serves the handoff tool."""

from __future__ import annotations

import json

from beeteam.claude.module.channel import Channel, Message
from beeteam.engine.handoffs.outcomes import Ignored, Waiting
from beeteam.engine.supervision import user_hooks, workers
from beeteam.engine.transaction import changing
from beeteam.run.message import IDLE_HOOK
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import fenced


def judge(channel: Channel, folder: RunFolder, name: str, call: Message) -> bool:
    """Answers the worker's call, and returns whether that ends its turn. The step's gates may take minutes."""
    with changing(folder) as live:
        worker = live.run.workers[name]
        block = fenced(json.dumps(call["fields"], ensure_ascii=False), "bee-handoff")
        outcome = workers.hand_off(live, worker, block)
        if isinstance(outcome, Ignored):
            side_files.LATE_REPLY.of(name).write(folder, block)
        goes_idle = user_hooks.awaits(live.run, worker, IDLE_HOOK)
        # No TeammateIdle follows a turn that a tool has ended.
        if worker.teammate and not outcome.feedback and not goes_idle:
            live.learn(worker, {"idle": True})
    ending = {Ignored: "Your step is over, and this handoff was not used.", Waiting: "Wait for a message."}
    text = outcome.feedback or ending.get(type(outcome), "Handed off.")
    verdict = {"isRefused": bool(outcome.feedback), "text": text, "goesIdle": goes_idle}
    channel.order("judge", call=call["call"], verdict=verdict)
    return not outcome.feedback
