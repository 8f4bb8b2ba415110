"""Starts a run from a slash command."""

from __future__ import annotations

import time
from pathlib import Path

from beeteam.catalog.index import BUILT_IN
from beeteam.catalog.recipes import load_recipe
from beeteam.claude import preflight, team_folders
from beeteam.claude.skills import delivery
from beeteam.claude.slash import arguments
from beeteam.claude.slash.response import Response
from beeteam.engine import lifecycle
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.names import PROBE_PREFIX
from beeteam.repo import project
from beeteam.run.recipe import ResolvedRecipe
from beeteam.store import metrics, runs

_PROBE_WAIT = 5


def built_in(root: Path, name: str) -> ResolvedRecipe:
    return load_recipe(root, BUILT_IN + name)


def start_built_in(root: Path, typed: HookEvent, name: str) -> Response:
    recipe = built_in(root, name)
    return Response(folder=open_run(root, typed, recipe, arguments.parse(typed.text("command_args"), recipe=recipe)))


def start_named(root: Path, typed: HookEvent) -> Response:
    """/team:run NAME TASK. Flags may also stand before the name."""
    request = arguments.parse(typed.text("command_args"), trailing=False)
    name, *rest = request.task.split(maxsplit=1) or [""]
    if not name:
        raise Refusal("Which team? Run /team:run NAME TASK. To see the names: /team:list")
    recipe = load_recipe(root, name)
    return Response(folder=open_run(root, typed, recipe, arguments.parse("".join(rest), request, recipe)))


def open_run(root: Path, typed: HookEvent, recipe: ResolvedRecipe, request: Request) -> runs.RunFolder:
    here = Path(typed.text("cwd") or root)
    proposal = opening.propose(root, recipe, request, can_ask=preflight.can_ask(root), here=here)
    cleared = preflight.clear(typed, proposal)
    _wait_for_probe(typed.session, cleared.session.taken)
    with changing(lifecycle.start(proposal, cleared.session)) as live:
        if cleared.team_forgone:
            metrics.suggest_team(root, recipe.name, live.run.name, cleared.team_forgone)
        elif cleared.session.backend == "teammates" and project.is_autonomous(root):
            project.use_autonomous_team(root, live.run.name)
        if not live.run.questions:
            delivery.provide(live)
        return live.folder


def _wait_for_probe(session: str, members: list[str]) -> None:
    """A probe is no team to be refused over. It is given time to leave, and does no harm if it stays."""
    deadline = time.monotonic() + _PROBE_WAIT
    while any(name.startswith(PROBE_PREFIX) for name in members) and time.monotonic() < deadline:
        time.sleep(0.5)
        members = team_folders.teammates(session)
