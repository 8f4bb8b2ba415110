"""Serves the module's question of whether a team hook's objection to a worker stands."""

from __future__ import annotations

from beeteam.claude.module.channel import Message
from beeteam.engine.supervision import user_hooks
from beeteam.engine.transaction import LiveRun
from beeteam.run.message import IDLE_HOOK
from beeteam.run.worker import Worker


def judge(live: LiveRun, worker: Worker, objection: Message) -> Message:
    """Returns the verdict. Before a handoff an objection stands as it is, and a worker that only waits is not held."""
    if worker.owes_handoff:
        return {"isRefused": True, "text": objection["text"]}
    if not user_hooks.awaits(live.run, worker, IDLE_HOOK):
        return {"isRefused": False, "text": ""}
    feedback = user_hooks.objection_to(live, worker, objection["hook"], objection["text"])
    return {"isRefused": feedback is not None, "text": feedback or ""}
