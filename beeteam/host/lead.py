"""Events from a run's lead."""

from __future__ import annotations

from collections.abc import Callable

from beeteam.engine.live import LiveRun
from beeteam.host import spawning, tasks, turns
from beeteam.host.actions import block
from beeteam.host.event import HookEvent, Reply, specific

_NOT_THE_USER = ("<task-notification>", "<teammate-message", "Another Claude session sent a message", "/team:")


def handle(live: LiveRun, event: HookEvent) -> Reply:
    handler = _HANDLERS.get((event.name, event.tool))
    return handler(live, event) if handler else Reply()


def _prompted(live: LiveRun, event: HookEvent) -> Reply:
    if not event.text("prompt").lstrip().startswith(_NOT_THE_USER):
        live.record("turn", user=True)
    return Reply()


def _stopping(live: LiveRun, event: HookEvent) -> Reply:
    if live.run.lead.user_turn:
        live.record("turn", user=False)
    spawning.take_roll(live, event)
    turn = turns.next_turn(live)
    reply = specific(event, additionalContext=block(turn.actions)) if turn.actions else Reply()
    if turn.shown:
        reply.output["systemMessage"] = turn.shown
    return reply


_HANDLERS: dict[tuple[str, str], Callable[[LiveRun, HookEvent], Reply]] = {
    ("UserPromptSubmit", ""): _prompted,
    ("Stop", ""): _stopping,
    ("PreToolUse", "Agent"): spawning.before_spawn,
    ("PostToolUse", "Agent"): spawning.after_spawn,
    ("PostToolUse", "TaskStop"): spawning.after_dismissal,
    ("PreToolUse", "TaskUpdate"): tasks.before_update,
    ("PostToolUse", "TaskCreate"): tasks.created,
    ("PostToolUse", "TaskUpdate"): tasks.updated,
    ("TaskCreated", ""): tasks.creating,
    ("TaskCompleted", ""): tasks.completing,
}
