"""Compares the run's workers with the background tasks that the client lists at the end of the lead's turn."""

from __future__ import annotations

from beeteam.claude import processes
from beeteam.claude.witness import Transcripts
from beeteam.engine.supervision import workers
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent
from beeteam.run import schedule
from beeteam.run.events.workers import Ended, SpawnLost
from beeteam.run.worker import Worker


def compare(live: LiveRun, event: HookEvent) -> None:
    """Finds the spawns that failed and the workers that have gone. An older client lists nothing."""
    listed = event.fields.get("background_tasks")
    tasks = []
    if isinstance(listed, list):
        tasks = [task for task in listed if isinstance(task, dict)]
    for worker in schedule.present(live.run):
        if worker.kind == "unconfirmed":
            _confirm(live, worker, tasks)
        elif isinstance(listed, list):
            _look_for(live, worker, tasks)
    find_killed(live)


def find_killed(live: LiveRun) -> None:
    """Ends the workers whose process has died. The client goes on listing such a teammate in tmux."""
    for worker in schedule.present(live.run):
        if worker.pid and not processes.alive(worker.pid):
            live.record(Ended(worker.name))


def _confirm(live: LiveRun, worker: Worker, listed: list[dict[str, object]]) -> None:
    """No hook has confirmed the spawn. If the client does not list the worker either, the spawn failed."""
    task = next((task for task in listed if _is_task_of(worker, task)), None)
    if task is None:
        live.record(SpawnLost(worker.name))
    elif task.get("type") == "teammate":
        live.learn(worker, {"teammate": True})
    else:
        live.learn(worker, {"agent_id": str(task.get("id"))})


def _look_for(live: LiveRun, worker: Worker, listed: list[dict[str, object]]) -> None:
    task = next((task for task in listed if _is_task_of(worker, task)), None)
    if task:
        if live.run.session.makes_team:  # On that client, TaskStop takes only an id.
            live.learn(worker, {"task_id": str(task.get("id"))})
    elif worker.teammate or not worker.needed:
        live.record(Ended(worker.name))
    elif worker.state == "working":
        # A subagent that stops fires SubagentStop or StopFailure, unless it ran out of turns.
        workers.out_of_turns(live, worker, Transcripts())


def _is_task_of(worker: Worker, task: dict[str, object]) -> bool:
    description = str(task.get("description"))
    if worker.agent_id and not worker.teammate:
        return task.get("id") == worker.agent_id
    return description == worker.label or description.startswith(f"{worker.name}: ")
