"""Turns effects into the lead's next block of tool calls, and pauses a run whose lead does not make them."""

from __future__ import annotations

import os
from dataclasses import dataclass

from beeteam.claude import client
from beeteam.claude.lead import (
    background_tasks,
    idle_notices,
    legacy_team,
    messages,
    questions,
    shutdown,
    spawn,
    task_list,
)
from beeteam.claude.lead.actions import Action, call, say
from beeteam.claude.skills import probe
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle
from beeteam.engine.effects import AskUser, Effect, MessageWorker, ShowReport, StartWorker, StopWorker
from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.events.lead import BlockGiven, TasksOff
from beeteam.run.events.user import ReportShown, Say, Show, Shown
from beeteam.run.state import Run
from beeteam.store import files

MAX_REPEATS = 5  # The client stops continuing a turn after 8 blocks in a row.
_TASK_REPEATS = 3
_DEFERRED = ("TaskStop", "SendMessage", "TaskCreate", "TaskUpdate")
_MAX_SHOWN = 9000  # The client cuts a hook's output at 10,000 characters.


@dataclass(frozen=True)
class Turn:
    """What the lead is to do next, and what the user is shown meanwhile."""

    actions: list[Action]  # for the lead
    shown: str  # for the user alone


def next_turn(live: LiveRun, *, can_show: bool = True) -> Turn:
    """Advances the run and returns the lead's next turn.

    A slash command's line cannot show anything to the user, so progress lines then wait for the Stop hook.
    """
    probe.judge_if_answered(live)
    idle_notices.take(live)
    turn = lifecycle.drive(live, LeadDriver(can_show))
    if live.run.closed:
        legacy_team.sweep(live.run)
    return turn


def has_work(live: LiveRun) -> bool:
    """Lets the engine do what it can by itself, and tells whether the lead must then take a turn."""
    background_tasks.find_killed(live)
    shutdown.ask_idle_workers_again(live)
    probe.judge_if_answered(live)
    idle_notices.take(live)
    effects = lifecycle.advance(live, LeadDriver())
    run = live.run
    return not run.paused and bool(run.to_say or run.report_due or tool_calls(run, effects))


class LeadDriver(Transcripts):
    """Drives a run through the lead, which makes the tool calls of each block that it is given."""

    def __init__(self, can_show: bool = True) -> None:
        self._can_show = can_show

    def has_loose_ends(self, run: Run) -> bool:
        """Tells whether a team is still to be deleted, or a task to be updated."""
        return legacy_team.lingers(run) or bool(task_list.to_update(run))

    def carry_out(self, live: LiveRun, effects: list[Effect]) -> Turn:
        """Returns the turn that carries out the effects, and records what the lead and the user are given."""
        run = live.run
        if any(isinstance(effect, ShowReport) for effect in effects):
            _show_report(live)
        if run.announcement_unsaid:
            for warning in spawn.not_applied(run):
                live.record(Say(warning))
        if run.lead.repeats >= _TASK_REPEATS and (task_list.to_create(run) or task_list.to_update(run)):
            live.record(TasksOff())
        calls = _due_calls(live, effects)
        if calls:
            _hint_at_tasks(live)
        loading = _to_load(run, calls)
        actions = []
        if loading:
            actions.append(call("ToolSearch", query="select:" + ",".join(loading)))
        actions += calls
        actions += map(say, run.to_say)
        if actions:
            live.record(BlockGiven([action["tool"] for action in calls], loading))
        return Turn(actions, self._take_progress_lines(live))

    def _take_progress_lines(self, live: LiveRun) -> str:
        if not self._can_show:
            return ""
        shown = "\n".join(line.text for line in live.run.to_show)[-_MAX_SHOWN:]
        if shown:
            live.record(Shown())
        return shown


def _due_calls(live: LiveRun, effects: list[Effect]) -> list[Action]:
    """Returns the calls for the lead, or pauses the run if the lead has passed them over too often."""
    run = live.run
    if run.paused:
        return []
    calls = tool_calls(run, effects)
    if calls and run.lead.repeats >= MAX_REPEATS:
        lifecycle.pause(live, _why_paused(run))
        return []
    return calls


def tool_calls(run: Run, effects: list[Effect]) -> list[Action]:
    """Returns the calls that carry out the effects, in the order in which the lead must make them."""
    creations = task_list.to_create(run)
    # A teammate claims an ownerless task as it starts, so the first spawns wait for the owners.
    may_spawn = not creations or run.lead.tasks_offered
    return [
        *legacy_team.changes(run),
        *creations,
        *task_list.to_update(run),
        *(shutdown.to_call(run, effect) for effect in effects if isinstance(effect, StopWorker)),
        *(messages.to_call(run, effect) for effect in effects if isinstance(effect, MessageWorker)),
        *(spawn.to_call(run, effect) for effect in effects if isinstance(effect, StartWorker) and may_spawn),
        *questions.to_calls([effect.question for effect in effects if isinstance(effect, AskUser)]),
    ]


def _to_load(run: Run, calls: list[Action]) -> list[str]:
    """Returns the deferred tools that the lead must load first. Later ones come too, to save requests."""
    if not calls or run.session.makes_team:
        return []
    wanted = {action["tool"] for action in calls}
    if run.session.backend == "teammates":
        wanted.add("SendMessage" if run.settings.handshake else "TaskStop")
    if task_list.mirrored(run):
        wanted.add("TaskUpdate")
    return [tool for tool in _DEFERRED if tool in wanted and tool not in run.lead.tools_loaded]


def _show_report(live: LiveRun) -> None:
    # These load pydantic and Jinja, which only the last turn needs.
    from beeteam.engine.finishing.concluding import stored_report
    from beeteam.report import render

    report = stored_report(live.folder)
    path = str(live.folder.report.relative_to(live.root))
    text = render.plain(report)
    if len(text) > _MAX_SHOWN - 2000:
        text = text[: _MAX_SHOWN - 2000] + "…\n(The rest is in the saved report.)\n"
    live.record(Show(f"\n{text}Saved: {path}"))
    live.record(Say(render.in_brief(report, path)))
    live.record(ReportShown())


def _why_paused(run: Run) -> str:
    if run.result and not (schedule.present(run) or legacy_team.lingers(run)):
        return f"To act on the report: /team:develop --from {run.name}, or bee-team file-issues"
    if run.result:
        left = [worker.name for worker in schedule.present(run)] or [f"the team {run.name}"]
        return f"Left over from the run: {', '.join(left)}. Ask Claude to end that, or see /team:health."
    return (
        f"{run.name} is paused: the lead did not make the calls that are due, or the client refused them. "
        "Go on with /team:resume, or end it with /team:cancel."
    )


def _hint_at_tasks(live: LiveRun) -> None:
    """Tells a user, once ever, how to see the steps in the client's task list."""
    run = live.run
    marker = files.data_path("told-of-task-tools")
    if run.announced and not (run.session.task_tools or run.session.headless or os.path.exists(marker)):
        files.replace(marker, b"")
        live.record(Say(f"To see the steps in the task list, set {client.TASKS_FLAG}=1."))
