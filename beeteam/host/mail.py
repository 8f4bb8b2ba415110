"""The engine's messages to workers. The lead sends a placeholder, and a hook puts in the text."""

from __future__ import annotations

from beeteam.engine.live import LiveRun
from beeteam.host.actions import Action, call
from beeteam.host.event import HookEvent, Reply, rewrite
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
    worker = _recipient(live.run, event)
    if worker and worker.mail and event.argument("message"):
        return rewrite(event, {"to": _address(worker), "summary": worker.step, "message": "\n\n".join(worker.mail)})
    return Reply()


def after_sending(live: LiveRun, event: HookEvent) -> Reply:
    worker, message = _recipient(live.run, event), event.input.get("message")
    if worker is None:
        return Reply()
    if event.name == "PostToolUseFailure" or event.mapping("tool_response").get("success") is False:
        live.record("ended", worker=worker.name)
    elif isinstance(message, dict) and message.get("type") == "shutdown_request":
        live.record("asked_to_leave", worker=worker.name)
    elif worker.mail:
        live.record("delivered", worker=worker.name)
    return Reply()
