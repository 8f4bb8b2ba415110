"""At the end of the lead's turn, squares our workers with those that the client says it has."""

from __future__ import annotations

import os

from beeteam.claude import processes
from beeteam.claude.lead import shutdown
from beeteam.engine import recovery
from beeteam.engine.transaction import LiveRun, learn
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.run import schedule
from beeteam.run.state import Worker


def take(live: LiveRun, event: HookEvent) -> None:
    run, listed = live.run, event.fields.get("background_tasks")
    tasks = [task for task in listed if isinstance(task, dict)] if isinstance(listed, list) else []
    for worker in schedule.present(run):
        if not worker.confirmed:
            _confirm(live, worker, tasks)
        elif isinstance(listed, list):
            _look_for(live, worker, tasks)
        if 0 < schedule.leave_deadline(run, worker) < live.now():
            shutdown.stays(live, worker)
    deadline = schedule.probe_deadline(run)
    if run.probe and deadline and (live.now() > deadline or run.workers[run.probe.name].ended):
        live.record("probe_answered", answer="")
    for worker in at_work(live):
        if not schedule.in_question(run, worker):
            _check_on(live, worker)


def at_work(live: LiveRun) -> list[Worker]:
    return [live.run.workers[progress.worker] for progress in live.run.steps.values() if progress.state == "running"]


def _confirm(live: LiveRun, worker: Worker, listed: list[dict[str, object]]) -> None:
    """The spawn was refused or failed, unless only the hook that follows it was lost."""
    task = next((task for task in listed if _is(worker, task)), None)
    if task is None:
        live.record("spawn_lost", worker=worker.name)
    elif task.get("type") == "teammate":
        learn(live, worker, teammate=True)
    else:
        learn(live, worker, agent_id=str(task.get("id")))


def _look_for(live: LiveRun, worker: Worker, listed: list[dict[str, object]]) -> None:
    task = next((task for task in listed if _is(worker, task)), None)
    if task and (not worker.pid or processes.alive(worker.pid)):
        if live.run.session.makes_team:  # Its TaskStop knows no names.
            learn(live, worker, task_id=str(task.get("id")))
    elif worker.teammate or worker.released:
        live.record("ended", worker=worker.name)
    elif not (worker.parked or schedule.in_question(live.run, worker) or recover(live, worker)):
        # A subagent that stops fires SubagentStop or StopFailure, unless it ran out of turns.
        recovery.turn_limit(live, worker)


def _is(worker: Worker, task: dict[str, object]) -> bool:
    description = str(task.get("description"))
    if worker.agent_id and not worker.teammate:
        return task.get("id") == worker.agent_id
    return description == worker.label or description.startswith(f"{worker.name}: ")


def _check_on(live: LiveRun, worker: Worker) -> None:
    if worker.ended and worker.mail:
        recovery.tell(live, worker, "")
    elif worker.ended:
        if not recover(live, worker):
            recovery.gone(live, worker)
    elif not (worker.parked or worker.awaits_permission):
        signs = [os.path.getmtime(path) for path in worker.transcripts if os.path.exists(path)]
        quiet = live.now() - max(worker.spawned, worker.heard_of, *signs)
        if quiet > live.run.settings.silence_seconds and not recover(live, worker):
            recovery.silent(live, worker, quiet)


def recover(live: LiveRun, worker: Worker) -> bool:
    """A hook that was killed, or met a full disk, stored nothing. The handoff is then still in the transcript."""
    texts = [text for path in worker.transcripts for text in transcript.said_by_worker(path, b"bee-handoff")]
    if found := [text for text in texts if "bee-handoff" in text]:
        from beeteam.engine import handoff  # loads pydantic

        handoff.recover(live, worker.step, found[-1])
    if worker.released and not worker.teammate:
        live.record("ended", worker=worker.name)
    return worker.released
