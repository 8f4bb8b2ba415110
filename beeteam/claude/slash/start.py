"""Starts a run from a slash command."""

from __future__ import annotations

import time
from pathlib import Path

from beeteam.claude import preflight
from beeteam.claude.lead import legacy_team, next_block
from beeteam.claude.lead.actions import Action
from beeteam.claude.skills import delivery
from beeteam.claude.slash import arguments
from beeteam.engine import consent, opening
from beeteam.engine.cost import expected_cost, settings_for
from beeteam.engine.transaction import changing
from beeteam.engine.writers import gates
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.names import PROBE_PREFIX
from beeteam.repo import project
from beeteam.store import config as stored
from beeteam.store import metrics, runs

_PROBE_WAIT = 5


def start_named(root: Path, typed: HookEvent) -> list[Action]:
    """/team:run NAME TASK. Flags may also stand before the name."""
    request = arguments.parse(typed.text("command_args"))
    name, *rest = request.task.split(maxsplit=1) or [""]
    if not name:
        raise Refusal("Which team? Run /team:run NAME TASK. To see the names: /team:list")
    return start(root, typed, name, arguments.parse("".join(rest), request))


def start(root: Path, typed: HookEvent, recipe: str, request: opening.Request) -> list[Action]:
    with changing(open_led_run(root, typed, recipe, request)) as live:
        return next_block.next_turn(live, can_show=False).actions


def open_led_run(root: Path, typed: HookEvent, recipe: str, request: opening.Request) -> runs.RunFolder:
    resolved = opening.prepare(root, recipe, request)
    config = stored.ensure(root)
    cost = expected_cost(root, resolved, request, config)
    _close_finished(root, typed.session)
    cleared = preflight.clear(root, typed, request, config, cost)
    to_approve = gates.unapproved(root, resolved, request.allow_commands, can_ask=cleared.can_ask)
    _wait_for_probe(typed.session, cleared.session.taken)
    settings = settings_for(root, cost, request, config, can_ask=cleared.can_ask)
    with changing(opening.open_run(root, resolved, request, cleared.session, settings)) as live:
        if cleared.team_forgone:
            metrics.suggest_team(root, resolved.name, live.run.name, cleared.team_forgone)
        elif cleared.session.backend == "teammates" and project.is_autonomous(root):
            project.use_autonomous_team(root, live.run.name)
        if cleared.cost_question:
            live.ask(cleared.cost_question)
        if to_approve:
            live.ask(consent.question(to_approve))
        if not live.run.questions:
            delivery.provide(live)
        return live.folder


def _close_finished(root: Path, session: str) -> None:
    """A run whose last turn was interrupted has its report, and must not answer for the new one."""
    for folder, run in runs.open_runs(root):
        if run.session.id == session and run.result:
            with changing(folder) as live:
                live.record("closed")


def _wait_for_probe(session: str, members: list[str]) -> None:
    """A probe is no team to be refused over. It is given time to leave, and does no harm if it stays."""
    deadline = time.monotonic() + _PROBE_WAIT
    while any(name.startswith(PROBE_PREFIX) for name in members) and time.monotonic() < deadline:
        time.sleep(0.5)
        members = legacy_team.teammates(session)
