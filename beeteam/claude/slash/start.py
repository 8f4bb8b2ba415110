"""Starts a run from a slash command."""

from __future__ import annotations

import time
from pathlib import Path

from beeteam.catalog.index import BUILT_IN
from beeteam.catalog.recipes import load_recipe
from beeteam.claude import preflight, team_folders
from beeteam.claude.conversation import drafting
from beeteam.claude.skills import delivery
from beeteam.claude.slash import arguments, waiting
from beeteam.claude.slash.response import Response
from beeteam.claude.slash.waiting import Waiting
from beeteam.engine import lifecycle
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.names import PROBE_PREFIX
from beeteam.repo import project
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.state import Run
from beeteam.store import metrics, runs

_PROBE_WAIT = 5


def built_in(root: Path, name: str) -> ResolvedRecipe:
    """Returns the built-in recipe of that name, even if the project has one of its own by it."""
    return load_recipe(root, BUILT_IN + name)


def start_built_in(root: Path, typed: HookEvent, name: str) -> Response:
    """Serves a built-in team's own command, such as /team:fix."""
    recipe = built_in(root, name)
    request = arguments.parse(typed.text("command_args"), recipe=recipe)
    request, told = drafting.settle(root, typed, recipe, request, f"/team:{name}")
    return _start_in_turn(root, typed, recipe, Waiting(BUILT_IN + name, request, typed.text("cwd")), told)


def start_named(root: Path, typed: HookEvent) -> Response:
    """Serves /team:run NAME TASK. Flags may also stand before the name."""
    request = arguments.parse(typed.text("command_args"), trailing=False)
    name, *rest = request.task.split(maxsplit=1) or [""]
    if not name:
        raise Refusal("Which team? Run /team:run NAME TASK. To see the names: /team:list")
    recipe = load_recipe(root, name)
    request = arguments.parse("".join(rest), request, recipe)
    request, told = drafting.settle(root, typed, recipe, request, f"/team:run {name}")
    return _start_in_turn(root, typed, recipe, Waiting(name, request, typed.text("cwd")), told)


def start_waiting(root: Path, session: HookEvent, ended: Run) -> Response:
    """Starts the first command that waited for the run and can start. The rest then wait for that one."""
    if ended.cancelled:
        return Response(waiting.drop(ended.name))
    told: list[str] = []
    folder = None
    for command in waiting.take(ended.name):
        typed = HookEvent({**session.fields, "cwd": command.cwd})
        try:
            response = _start_in_turn(root, typed, load_recipe(root, command.team), command, [])
        except Refusal as refusal:
            told.append(f'"{command}" could not start. {refusal}')
        else:
            told += response.told
            folder = folder or response.folder
    return Response(told, folder)


def _start_in_turn(root: Path, typed: HookEvent, recipe: ResolvedRecipe, command: Waiting, told: list[str]) -> Response:
    """Starts the command's run now, or queues the command behind the run that this session is working on."""
    if not command.request.from_run:  # What can be refused now is not left until its turn.
        opening.validate_request(root, recipe, command.request)
    ahead = waiting.line_up(root, typed, command)
    if ahead is None:
        return Response(told, open_run(root, typed, recipe, command.request))
    stalled = ""
    if ahead.paused or ahead.over_budget:
        stalled = " That run is paused: go on with /team:resume."
    return Response([*told, f'"{command}" waits its turn, after {ahead.name}.{stalled} /team:cancel ends both.'])


def open_run(root: Path, typed: HookEvent, recipe: ResolvedRecipe, request: Request) -> runs.RunFolder:
    """Starts a run if the pre-flight allows it, and returns its folder. Raises Refusal otherwise."""
    here = Path(typed.text("cwd") or root)
    proposal = opening.propose(root, recipe, request, can_ask=preflight.can_ask(root), here=here)
    cleared = preflight.clear(typed, proposal)
    _wait_for_probe(typed.session, cleared.session.taken)
    ending = [run.name for _, run in runs.open_runs(root) if run.session.id == typed.session and run.driver == "lead"]
    with changing(lifecycle.start(proposal, cleared.session)) as live:
        for name in ending:  # The new run replaces these, so it takes over the commands that wait for them.
            waiting.hand_on(name, live.run.name)
        if cleared.team_forgone:
            metrics.suggest_team(root, recipe.name, live.run.name, cleared.team_forgone)
        elif cleared.session.backend == "teammates" and project.is_autonomous(root):
            project.use_autonomous_team(root, live.run.name)
        if not live.run.questions:
            delivery.provide(live)
        return live.folder


def _wait_for_probe(session: str, members: list[str]) -> None:
    """Waits a few seconds for the skills probe's teammate to leave. The run starts even if it stays."""
    deadline = time.monotonic() + _PROBE_WAIT
    while any(name.startswith(PROBE_PREFIX) for name in members) and time.monotonic() < deadline:
        time.sleep(0.5)
        members = team_folders.teammates(session)
