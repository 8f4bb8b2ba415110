"""The lead's calls that end workers."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine.effects import StopWorker
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run import schedule
from beeteam.run.events.workers import Ended
from beeteam.run.state import Run
from beeteam.run.worker import Worker

_UNREAD_SECONDS = 10


def to_call(run: Run, stop: StopWorker) -> Action:
    """Returns the call that asks a worker to shut down, or that stops it."""
    worker = stop.worker
    if stop.handshake:
        return call("SendMessage", to=worker.name, message={"type": "shutdown_request"})
    if worker.teammate and not run.session.makes_team:
        return call("TaskStop", task_id=worker.name)
    return call("TaskStop", task_id=worker.task_id or worker.agent_id)


def ask_again(live: LiveRun, worker: Worker) -> None:
    """Repeats a request to shut down, once. One that comes as the worker's turn ends can go unread."""
    if schedule.leave_deadline(live.run, worker) and worker.leave_requests < 2:
        live.learn(worker, {"asked_to_leave": 0})


def ask_idle_workers_again(live: LiveRun) -> None:
    """Repeats the request for each worker whose turn had ended before it was recorded."""
    for worker in schedule.present(live.run):
        if worker.activity == "idle" and live.now() > worker.asked_to_leave + _UNREAD_SECONDS:
            ask_again(live, worker)


def after_stop(live: LiveRun, event: HookEvent) -> Reply:
    """Records the end of the worker that the lead has stopped."""
    target = event.argument("task_id")
    for worker in schedule.present(live.run):
        if target and target in (worker.name, worker.agent_id, worker.task_id):
            live.record(Ended(worker.name))
            # The client's own result names the worker three times, and would stay in the lead's context.
            return specific(event, updatedToolOutput={"message": "", "task_id": "", "task_type": "", "command": target})
    return Reply()
