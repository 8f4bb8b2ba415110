"""Starts workers through the lead's tool calls."""

from __future__ import annotations

import re

from beeteam.claude.lead.actions import Action, call
from beeteam.engine import effects
from beeteam.engine.effects import StartWorker
from beeteam.engine.supervision import workers
from beeteam.engine.transaction import LiveRun
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent, Reply, deny, rewrite
from beeteam.guard.identity import AGENT_TYPE_PREFIX
from beeteam.guard.tool_calls import is_our_spawn
from beeteam.names import PROBE_STEP
from beeteam.run.state import Run
from beeteam.run.worker import Facts, Worker
from beeteam.text import one_line


def to_call(run: Run, start: StartWorker) -> Action:
    """Returns the lead's call that starts a worker. Its prompt names the step, and a hook puts in the brief."""
    options = {}
    if run.session.named_spawns:  # Where teams are on, a name is what makes a spawn a teammate.
        options["name"] = start.worker
    if run.session.makes_team:
        options["team_name"] = run.name
    if start.role.model:
        options["model"] = start.role.model
    kind = AGENT_TYPE_PREFIX + start.kind
    return call("Agent", **options, subagent_type=kind, description=start.label, prompt=f"Step: {start.step}")


def not_applied(run: Run) -> list[str]:
    """Returns a warning for each role with settings that the lead's `Agent` call has no argument for."""
    warnings = []
    for name, role in run.recipe.roles.items():
        instead = "it gets " + (role.model or "the session's model")
        settings = {
            f"model {one_line(role.model_id, 80)} ({instead})": role.model_id,
            f"effort {role.effort}": role.effort,
            f"maxTurns {role.max_turns}": role.max_turns,
            f"color {role.color}": role.color,
        }
        lost = [setting for setting, value in settings.items() if value]
        if lost:
            warnings.append(f"The lead driver cannot apply these settings of the role {name}: {', '.join(lost)}.")
    return warnings


def _step_asked_for(run: Run, event: HookEvent) -> str | None:
    """Returns the step that a spawn is for, by the worker's name or else by the prompt's `Step:` line."""
    for step, progress in run.steps.items():
        if progress.worker and progress.worker == event.argument("name"):
            return step
    line = re.search(r"^Step: (\S+)", event.argument("prompt"), re.MULTILINE)
    if line and line[1] in (*run.steps, PROBE_STEP):
        return line[1]
    return None


def _spawned_by(run: Run, event: HookEvent) -> Worker | None:
    call_id = event.text("tool_use_id")
    return next((worker for worker in run.workers.values() if call_id and worker.call == call_id), None)


def before_spawn(live: LiveRun, event: HookEvent) -> Reply:
    """Puts the brief into a spawn that is due, and denies one that is not."""
    from beeteam.engine.handoffs.brief import write_brief  # Jinja is slow to load, and no other event needs it

    if not is_our_spawn(event):
        return Reply()
    run = live.run
    step = _step_asked_for(run, event)
    repeated = _spawned_by(run, event)
    lacks_team = run.session.makes_team and not run.lead.team
    if step is None or lacks_team or not (repeated or workers.may_start(live, step)):
        return deny(
            event,
            f"That spawn is not due in {run.name}. Make only the calls of the latest bee-next block, then end "
            "your turn. The user can stop the run with /team:cancel.",
        )
    # All of the call is replaced, so a lead that drifts cannot change the name, the type or the model.
    arguments = to_call(run, effects.start(run, step))["input"]
    call_id = event.text("tool_use_id")
    brief = write_brief(live.folder, run, step) if repeated else workers.start(live, step, call_id)
    return rewrite(event, {**arguments, "prompt": brief})


def after_spawn(live: LiveRun, event: HookEvent) -> Reply:
    """Notes what the client's answer to a spawn says of the new worker."""
    worker = _spawned_by(live.run, event)
    if worker is None:
        return Reply()
    response = event.mapping("tool_response")
    facts: Facts = {"teammate": response.get("status") == "teammate_spawned"}
    agent_id = event.response.text("agentId")
    if agent_id and "@" not in agent_id:  # A teammate in tmux is name@team, and has a session of its own.
        facts["agent_id"] = agent_id
        facts["transcript"] = transcript.beside(event.text("transcript_path"), agent_id)
    live.learn(worker, facts)
    return Reply()
