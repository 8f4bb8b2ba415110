"""Starts and ends workers through the lead's tool calls."""

from __future__ import annotations

import re
import time

from beeteam.engine.live import LiveRun
from beeteam.host import probe, transcript
from beeteam.host.actions import Action, call
from beeteam.host.event import HookEvent, Reply, deny, rewrite, specific
from beeteam.host.guard import is_our_spawn
from beeteam.host.identity import AGENT_TYPE_PREFIX
from beeteam.host.worker import learn
from beeteam.names import PROBE_STEP
from beeteam.run import schedule
from beeteam.run.state import Run, Worker

PROBE = AGENT_TYPE_PREFIX + "probe"
INVESTIGATOR = AGENT_TYPE_PREFIX + "investigator"


def due(run: Run) -> list[str]:
    return [PROBE_STEP] if run.probe and run.probe.state == "due" else schedule.due(run)


def spawn(run: Run, step: str) -> Action:
    if run.probe and step == PROBE_STEP:
        return call("Agent", name=run.probe.name, subagent_type=PROBE, description=step, prompt=f"Step: {step}")
    # Where teams are on, a name is what makes a spawn a teammate.
    named = {"name": run.steps[step].worker} if run.seat.named_spawns else {}
    return call("Agent", **named, subagent_type=INVESTIGATOR, description=step, prompt=f"Step: {step}")


def dismiss(worker: Worker) -> Action:
    return call("TaskStop", task_id=worker.name if worker.teammate else worker.agent_id)


def _step_asked_for(run: Run, event: HookEvent) -> str | None:
    line = re.search(r"^Step: (\S+)", event.argument("prompt"), re.MULTILINE)
    by_name = (step for step, progress in run.steps.items() if progress.worker == event.argument("name"))
    return next(by_name, None) or (line[1] if line and line[1] in (*run.steps, PROBE_STEP) else None)


def _spawned_by(run: Run, event: HookEvent) -> Worker | None:
    call_id = event.text("tool_use_id")
    return next((worker for worker in run.workers.values() if call_id and worker.call == call_id), None)


def before_spawn(live: LiveRun, event: HookEvent) -> Reply:
    from beeteam.engine.brief import write_brief  # Jinja is slow to load, and no other event needs it

    if not is_our_spawn(event):
        return Reply()
    run = live.run
    step = _step_asked_for(run, event)
    repeated = _spawned_by(run, event)
    if step is None or not (repeated or step in due(run)):
        return deny(
            event,
            f"That spawn is not due in {run.name}. Make only the calls of the latest bee-next block, then end "
            "your turn. The user can stop the run with /team:cancel.",
        )
    # All of the call is replaced, so a lead that drifts cannot change the name, the type or the model.
    brief = probe.brief(run.probe) if run.probe and step == PROBE_STEP else write_brief(live.folder, run, step)
    arguments = {**spawn(run, step)["input"], "prompt": brief}
    if not repeated:
        live.record(
            "probe_spawned" if step == PROBE_STEP else "spawned",
            step=step,
            call=event.text("tool_use_id"),
            label=arguments["description"],
        )
    return rewrite(event, arguments)


def after_spawn(live: LiveRun, event: HookEvent) -> Reply:
    if worker := _spawned_by(live.run, event):
        response = event.mapping("tool_response")
        facts: dict[str, object] = {"teammate": response.get("status") == "teammate_spawned"}
        agent_id = response.get("agentId", "")
        if agent_id and "@" not in agent_id:  # A teammate in tmux is name@team, and has a session of its own.
            facts.update(agent_id=agent_id, transcript=transcript.beside(event.text("transcript_path"), agent_id))
        learn(live, worker, **facts)
    return Reply()


def after_dismissal(live: LiveRun, event: HookEvent) -> Reply:
    target = event.argument("task_id")
    for worker in schedule.present(live.run):
        if target and target in (worker.name, worker.agent_id):
            live.record("ended", worker=worker.name)
            # The client's own result names the worker three times, and would stay in the lead's context.
            return specific(event, updatedToolOutput={"message": "", "task_id": "", "task_type": "", "command": target})
    return Reply()


def take_roll(live: LiveRun, event: HookEvent) -> None:
    """At the end of the lead's turn, squares our workers with those that the client says it has."""
    listed = event.fields.get("background_tasks")
    for worker in schedule.present(live.run):
        if not worker.confirmed:
            live.record("spawn_lost", worker=worker.name)
        elif isinstance(listed, list) and not any(_is(worker, task) for task in listed):
            live.record("ended", worker=worker.name)
    if live.run.probe and (deadline := schedule.probe_deadline(live.run)):
        overdue = time.time() > deadline
        if overdue or live.run.workers[live.run.probe.name].ended:
            live.record("probe_answered", answer="")
    for step, progress in live.run.steps.items():
        if progress.state == "running" and live.run.workers[progress.worker].ended:
            from beeteam.engine.submitting import give_up

            give_up(live, step, f"{progress.worker} is gone, and left no handoff")


def _is(worker: Worker, task: dict[str, str]) -> bool:
    return task.get("id") == worker.agent_id or task.get("description") == worker.label
