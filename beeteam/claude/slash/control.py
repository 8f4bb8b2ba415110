"""The slash commands that act on a run under way."""

from __future__ import annotations

from pathlib import Path

from beeteam.claude import client, preflight, resuming
from beeteam.claude.lead import legacy_team, next_block
from beeteam.claude.lead.actions import Action, say
from beeteam.claude.slash import arguments
from beeteam.engine import opening
from beeteam.engine.opening import Request
from beeteam.engine.status import status as run_status
from beeteam.engine.status import status_text
from beeteam.engine.transaction import LiveRun, changing
from beeteam.guard.event import HookEvent
from beeteam.repo import project
from beeteam.store import config, runs
from beeteam.text import fenced


def status(root: Path, typed: HookEvent) -> list[Action]:
    own = [folder for folder, run in runs.open_runs(root) if run.session.id == typed.session]
    name = typed.text("command_args").strip()
    folder = own[-1] if own and not name else runs.choose(root, name)
    return [say(fenced(status_text(run_status(folder, folder.read()))) if folder else "There is no run yet.")]


def cancel(root: Path, typed: HookEvent) -> list[Action]:
    request = arguments.parse(typed.text("command_args"))
    with changing(_folder(root, typed, request)) as live:
        if live.run.session.id != typed.session or live.run.session.pid != typed.fields["pid"]:
            _take_over(live, typed, "the run is ending")
        live.record("cancelled")
        live.record("say", text=f"Cancelled {live.run.name}.")
        return next_block.next_turn(live, can_show=False).actions


def resume(root: Path, typed: HookEvent) -> list[Action]:
    request, settings = arguments.parse(typed.text("command_args")), config.load(root)
    preflight.check_permissions(typed, settings)
    with changing(_folder(root, typed, request)) as live:
        before = live.run.session
        why_not = before.why or preflight.why_no_team(root, client.detect(), settings, request.no_team)
        _take_over(live, typed, why_not)
        can_ask = not live.run.session.headless and not project.is_autonomous(root)
        moved = (
            {"skills": "inline"} if before.pid != live.run.session.pid else {}
        )  # It is right for any kind of worker.
        live.record("configured", settings={"can_ask": can_ask, **moved})
        resuming.go_on(live, request.budget)
        done = sum(progress.state == "done" for progress in live.run.steps.values())
        live.record("say", text=f"Resumed {live.run.name} on {live.run.session.backend}. Steps already done: {done}.")
        return next_block.next_turn(live, can_show=False).actions


def _folder(root: Path, typed: HookEvent, request: Request) -> runs.RunFolder:
    return resuming.find(root, typed.session, typed.fields["pid"], request.task)


def _take_over(live: LiveRun, typed: HookEvent, why_no_team: str) -> None:
    taken = [*legacy_team.teammates(typed.session), *opening.names_taken(live.root, typed.session)]
    resuming.take_over(live, preflight.seat_for(typed, client.detect(), why_no_team, taken))
