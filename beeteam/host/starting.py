"""Starts a run from a slash command."""

from __future__ import annotations

import os
from pathlib import Path

from beeteam.catalog.recipes import load_plan
from beeteam.engine import opening
from beeteam.engine.live import changing
from beeteam.host import arguments, client, turns
from beeteam.host.actions import Action
from beeteam.host.event import HookEvent
from beeteam.run.state import Seat
from beeteam.store import files, runs


def start(root: Path, typed: HookEvent, recipe: str) -> list[Action]:
    plan, request = load_plan(recipe), arguments.parse(typed.text("command_args"))
    opening.check_request(root, plan, request)
    _close_finished(root, typed.session)
    host = client.detect()
    teammates = host.forms_teams and not request.no_team
    seat = Seat(
        session=typed.session,
        transcript=typed.text("transcript_path"),
        backend="teammates" if teammates else "subagents",
        headless=host.headless,
        named_spawns=teammates or not host.forms_teams,
        task_tools=host.task_tools,
    )
    with changing(opening.open_run(root, plan, request, seat)) as live:
        live.record("say", text=f"Started {live.run.name} on {seat.backend}{_why(host, request)}.{_hint(host)}")
        return turns.next_turn(live, can_show=False).actions


def _close_finished(root: Path, session: str) -> None:
    """A run whose last turn was interrupted has its report, and must not answer for the new one."""
    for folder, run in runs.open_runs(root):
        if run.seat.session == session and run.result:
            with changing(folder) as live:
                live.record("closed")


def _why(host: client.Client, request: opening.Request) -> str:
    if request.no_team:
        return ", as --no-team asks"
    if host.headless:
        return ", since a headless session has no teams"
    return "" if host.teams_flag else f". For teammates, start Claude Code with {client.TEAMS_FLAG}=1"


def _hint(host: client.Client) -> str:
    told = files.data_path("told-of-task-tools")
    if host.task_tools or host.headless or os.path.exists(told):
        return ""
    files.replace(told, b"")
    return f" To see the steps in the task list, set {client.TASKS_FLAG}=1."
