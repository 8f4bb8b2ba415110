"""The engine's messages to workers. For a long one the lead sends a placeholder, and a hook puts in the text."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine import effects
from beeteam.engine.effects import MessageWorker
from beeteam.engine.supervision import workers
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, rewrite
from beeteam.run import schedule
from beeteam.run.events.steps import Replied
from beeteam.run.events.workers import AskedToLeave, Delivered, Ended
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.store import files
from beeteam.text import one_line

_SHORT = 200


def to_call(run: Run, message: MessageWorker) -> Action:
    """Returns the lead's call for a message.

    Another plugin's hook can undo the rewriting of this call, so the placeholder says where the whole text is.
    """
    worker = message.worker
    text = message.text
    if len(text) > _SHORT:
        text = f"{one_line(text, 80)} (All of it is in the project's .bee/runs/{run.name}/{_mail_file(worker)})"
    return call("SendMessage", to=_address(worker), summary=worker.step, message=text)


def _mail_file(worker: Worker) -> str:
    return f"mail/{worker.name}.md"


def _address(worker: Worker) -> str:
    return worker.name if worker.teammate else worker.agent_id


def _recipient(run: Run, event: HookEvent) -> Worker | None:
    to = event.argument("to")
    return next((worker for worker in schedule.present(run) if to and to in (worker.name, worker.agent_id)), None)


def before_sending(live: LiveRun, event: HookEvent) -> Reply:
    """Puts the engine's whole message into the lead's call."""
    worker = _recipient(live.run, event)
    call_id = event.text("tool_use_id")
    if worker is None or not event.argument("message"):
        return Reply()
    text = live.run.calls.get(call_id) or effects.mail_for(live.run, worker)
    if call_id and text and call_id not in live.run.calls:
        live.record(Replied(call_id, text))
    if len(text) > _SHORT:
        files.replace(live.folder.path / _mail_file(worker), text.encode("utf-8", "replace"))
    # Recorded now, since a quick worker's next handoff can come before this call's PostToolUse.
    live.record(Delivered(worker.name))
    if not text:
        return Reply()
    return rewrite(event, {"to": _address(worker), "summary": worker.step, "message": text})


def after_sending(live: LiveRun, event: HookEvent) -> Reply:
    """Records that a worker could not be reached, or that it was asked to shut down."""
    worker = _recipient(live.run, event)
    message = event.input.get("message")
    if worker is None:
        return Reply()
    if event.name == "PostToolUseFailure" or event.mapping("tool_response").get("success") is False:
        live.record(Ended(worker.name))
        if event.text("tool_use_id") in live.run.calls:
            workers.unreachable(live, worker)
    elif isinstance(message, dict) and message.get("type") == "shutdown_request":
        live.record(AskedToLeave(worker.name))
    return Reply()
