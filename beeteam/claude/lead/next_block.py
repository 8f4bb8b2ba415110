"""Works out what the lead is told at the start and the end of a turn."""

from __future__ import annotations

import os
from dataclasses import dataclass

from beeteam.claude import client
from beeteam.claude.lead import legacy_team, messages, offer, questions, shutdown, spawn, task_list
from beeteam.claude.lead.actions import Action, call, say
from beeteam.engine import review_tip
from beeteam.engine.budget import enforce_budget
from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.state import Run
from beeteam.store import files

# The client stops continuing a turn after 8 blocks in a row.
MAX_REPEATS = 5
_TASK_REPEATS = 3
_DEFERRED = ("TaskStop", "SendMessage", "TaskCreate", "TaskUpdate")
_MAX_SHOWN = 9000  # The client cuts a hook's output at 10,000 characters.


@dataclass(frozen=True)
class Turn:
    actions: list[Action]
    shown: str


def due_actions(run: Run) -> list[Action]:
    creations = task_list.to_create(run)
    # A teammate claims an ownerless task as it starts, so the first spawns wait for the owners.
    starting = [] if creations and not run.lead.tasks_offered else spawn.due(run)
    calls = [
        *legacy_team.lifecycle(run),
        *creations,
        *task_list.to_update(run),
        *shutdown.due(run),
        *messages.due(run),
        *(spawn.spawn(run, step) for step in starting),
        *questions.to_ask(run),
    ]
    return [*_loading(run, calls), *calls, *map(say, run.lead.says)]


def _to_load(run: Run, calls: list[Action]) -> list[str]:
    """Deferred tools. Those that every run needs are loaded with its first block, which saves requests later."""
    if not calls or not run.session.id or run.session.makes_team:
        return []
    wanted = {action["tool"] for action in calls if "tool" in action}
    wanted |= {"SendMessage" if run.settings.handshake else "TaskStop"} if run.session.backend == "teammates" else set()
    wanted |= {"TaskUpdate"} if task_list.mirrored(run) else set()
    return [tool for tool in _DEFERRED if tool in wanted and tool not in run.lead.tools_loaded]


def _loading(run: Run, calls: list[Action]) -> list[Action]:
    tools = _to_load(run, calls)
    return [call("ToolSearch", query="select:" + ",".join(tools))] if tools else []


def prepare_writers(live: LiveRun) -> None:
    if live.run.recipe.may_write and not live.run.result:
        from beeteam.engine import (
            plan_approval,
            review_rounds,  # Runs that only read do without these.
        )
        from beeteam.engine.writers import gates

        plan_approval.rescue_unjudged(live)
        review_rounds.after_review(live)  # for when the last review to settle has failed
        gates.take_baseline(live)


def conclude_if_settled(live: LiveRun) -> None:
    review_tip.follow_tip(live, online=schedule.all_settled(live.run))
    if live.run.result or not schedule.all_settled(live.run):
        return
    # These load pydantic and Jinja, which only the last turn needs.
    from beeteam.claude.calls import worker_calls
    from beeteam.engine.concluding import conclude
    from beeteam.report import render

    report = conclude(live, worker_calls)
    if live.run.cancelled and live.run.session.id and not live.run.lead.announced:
        live.record("notes_shown")
        live.record("say", text="Nothing was started.")
        return
    path = str(live.folder.report.relative_to(live.root))
    text = render.plain(report)
    if len(text) > _MAX_SHOWN - 2000:
        text = text[: _MAX_SHOWN - 2000] + "…\n(The rest is in the saved report.)\n"
    live.record("note", text=f"\n{text}Saved: {path}")
    live.record("say", text=render.in_brief(report, path))
    offer.prepare(live, len(report.fixes), len(report.follow_ups))


def next_turn(live: LiveRun, *, can_show: bool = True) -> Turn:
    """Gives the lead what is due, and closes the run when nothing of it is left."""
    run = live.run
    if run.probe and run.probe.state == "answered":
        from beeteam.claude.skills.delivery import judge_probe

        judge_probe(live)
    if not (run.lead.announced or run.held or run.cancelled):
        live.record("announced")
        why = f", since {run.session.why}" if run.session.why else ""
        live.record("say", text=f"Started {run.name} on {run.session.backend}{why}. {_estimate(run)}{_task_hint(run)}")
        for notice in run.recipe.notices:
            live.record("say", text=notice)
    enforce_budget(live)
    prepare_writers(live)
    conclude_if_settled(live)
    gone = not (schedule.present(run) or legacy_team.lingers(run) or task_list.to_update(run))
    if gone and not run.lead.says:
        offer.put(live)
    if run.lead.repeats >= _TASK_REPEATS and (task_list.to_create(run) or task_list.to_update(run)):
        live.record("tasks_off")
    actions = [] if run.paused else due_actions(run)
    if actions and run.lead.repeats >= MAX_REPEATS:
        live.record("paused", reason=_why_paused(run))
        actions = []
    if actions:
        calls = [action for action in actions if "tool" in action]
        live.record("block_given", tools=[action["tool"] for action in calls], loaded=_to_load(run, calls))
    shown = "\n".join(run.lead.notes)[-_MAX_SHOWN:] if can_show else ""
    if shown:
        live.record("notes_shown")
    if run.result and not run.lead.notes and (run.paused or (gone and not run.offer and not run.questions)):
        legacy_team.sweep(run)
        live.record("closed")
    return Turn(actions, shown)


def _why_paused(run: Run) -> str:
    if run.result and not (schedule.present(run) or legacy_team.lingers(run)):
        return f"To act on the report: /team:develop --from {run.name}, or bee-team file-issues"
    if run.result:
        left = [worker.name for worker in schedule.present(run)] or [f"the team {run.name}"]
        return f"Left over from the run: {', '.join(left)}. Ask Claude to end that, or see /team:health."
    return (
        f"{run.name} is paused: the lead did not make the calls that are due. "
        "Go on with /team:resume, or end it with /team:cancel."
    )


def _task_hint(run: Run) -> str:
    told = files.data_path("told-of-task-tools")
    if run.session.task_tools or run.session.headless or os.path.exists(told):
        return ""
    files.replace(told, b"")
    return f" To see the steps in the task list, set {client.TASKS_FLAG}=1."


def _estimate(run: Run) -> str:
    return f"Estimate: {run.settings.estimate:,} tokens" + (
        f" ({run.settings.history})." if run.settings.history else "."
    )
