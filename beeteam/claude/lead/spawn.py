"""Starts workers through the lead's tool calls."""

from __future__ import annotations

import re

from beeteam.claude.lead.actions import Action, call
from beeteam.claude.skills import probe
from beeteam.engine.budget import enforce_budget
from beeteam.engine.transaction import LiveRun, learn
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent, Reply, deny, rewrite
from beeteam.guard.identity import AGENT_TYPE_PREFIX
from beeteam.guard.tool_calls import is_our_spawn
from beeteam.names import PROBE_STEP
from beeteam.run import schedule
from beeteam.run.state import Run, Worker

PROBE = AGENT_TYPE_PREFIX + "probe"
DELEGATOR = AGENT_TYPE_PREFIX + "delegator"
WRITER = AGENT_TYPE_PREFIX + "writer"
INVESTIGATOR = AGENT_TYPE_PREFIX + "investigator"


def due(run: Run) -> list[str]:
    return [PROBE_STEP] if run.probe and run.probe.state == "due" else schedule.due(run)


def spawn(run: Run, step: str) -> Action:
    model = {}
    if run.probe and step == PROBE_STEP:
        name, kind, label = run.probe.name, PROBE, step
    else:
        name, kind = (
            run.steps[step].worker,
            DELEGATOR if run.role(step).subagents else WRITER if run.writes(step) else INVESTIGATOR,
        )
        model = {"model": run.role(step).model} if run.role(step).model else {}
        # The client lists teammates by description, so a second worker on a step needs its own.
        label = name if any(other.step == step and other.name != name for other in run.workers.values()) else step
    # Where teams are on, a name is what makes a spawn a teammate.
    named = {"name": name} if run.session.named_spawns else {}
    team = {"team_name": run.name} if run.session.makes_team else {}
    return call("Agent", **named, **team, **model, subagent_type=kind, description=label, prompt=f"Step: {step}")


def _step_asked_for(run: Run, event: HookEvent) -> str | None:
    line = re.search(r"^Step: (\S+)", event.argument("prompt"), re.MULTILINE)
    by_name = (
        step for step, progress in run.steps.items() if progress.worker and progress.worker == event.argument("name")
    )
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
    enforce_budget(live)
    lacks_team = run.session.makes_team and not run.lead.team
    if step is None or lacks_team or not (repeated or step in due(run)):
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
        agent_id = event.response.text("agentId")
        if agent_id and "@" not in agent_id:  # A teammate in tmux is name@team, and has a session of its own.
            facts.update(agent_id=agent_id, transcript=transcript.beside(event.text("transcript_path"), agent_id))
        learn(live, worker, **facts)
    return Reply()
