"""The lead's calls that end workers."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine.effects import StopWorker
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run import schedule
from beeteam.run.events.workers import Ended
from beeteam.run.state import Run


def to_call(run: Run, stop: StopWorker) -> Action:
    worker = stop.worker
    if stop.handshake:
        return call("SendMessage", to=worker.name, message={"type": "shutdown_request"})
    by_name = worker.teammate and not run.session.makes_team
    return call("TaskStop", task_id=worker.name if by_name else worker.task_id or worker.agent_id)


def after_stop(live: LiveRun, event: HookEvent) -> Reply:
    target = event.argument("task_id")
    for worker in schedule.present(live.run):
        if target and target in (worker.name, worker.agent_id, worker.task_id):
            live.record(Ended(worker.name))
            # The client's own result names the worker three times, and would stay in the lead's context.
            return specific(event, updatedToolOutput={"message": "", "task_id": "", "task_type": "", "command": target})
    return Reply()
