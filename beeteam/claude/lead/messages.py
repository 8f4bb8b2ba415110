"""The engine's messages to workers. The lead sends a placeholder, and a hook puts in the text."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine import recovery
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, rewrite
from beeteam.run import schedule
from beeteam.run.state import Run, Worker
from beeteam.text import one_line


def due(run: Run) -> list[Action]:
    waiting = [worker for worker in schedule.present(run) if worker.mail and not run.over_budget]
    return [call("SendMessage", to=_address(w), summary=w.step, message=one_line(w.mail[0], 80)) for w in waiting]


def _address(worker: Worker) -> str:
    return worker.name if worker.teammate else worker.agent_id


def _recipient(run: Run, event: HookEvent) -> Worker | None:
    to = event.argument("to")
    return next((worker for worker in schedule.present(run) if to and to in (worker.name, worker.agent_id)), None)


def before_sending(live: LiveRun, event: HookEvent) -> Reply:
    worker, call_id = _recipient(live.run, event), event.text("tool_use_id")
    if worker is None or not event.argument("message"):
        return Reply()
    text = live.run.calls.get(call_id) or "\n\n".join(worker.mail)
    if call_id and worker.mail:
        live.record("replied", call=call_id, feedback=text)
    # Recorded now, since a quick worker's next handoff can come before this call's PostToolUse.
    live.record("delivered", worker=worker.name)
    return rewrite(event, {"to": _address(worker), "summary": worker.step, "message": text}) if text else Reply()


def after_sending(live: LiveRun, event: HookEvent) -> Reply:
    worker, message = _recipient(live.run, event), event.input.get("message")
    if worker is None:
        return Reply()
    if event.name == "PostToolUseFailure" or event.mapping("tool_response").get("success") is False:
        live.record("ended", worker=worker.name)
        if not worker.released and event.text("tool_use_id") in live.run.calls:
            recovery.tell(live, worker, "")
    elif isinstance(message, dict) and message.get("type") == "shutdown_request":
        live.record("asked_to_leave", worker=worker.name)
    return Reply()
