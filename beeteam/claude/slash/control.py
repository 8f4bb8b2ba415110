"""The slash commands that act on a run."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.claude import client, preflight, resuming, team_folders
from beeteam.claude.slash import arguments, waiting
from beeteam.claude.slash.response import Response
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle, steering
from beeteam.engine.finishing import applying, taking
from beeteam.engine.status import status as run_status
from beeteam.engine.status import status_text
from beeteam.engine.transaction import LiveRun, changing
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.run.events.course import Configured
from beeteam.store import config, runs
from beeteam.text import fenced


def status(root: Path, typed: HookEvent) -> Response:
    """Shows the named run, or else this session's or the latest, with the commands that wait for it."""
    folder = _own_or_latest(root, typed, typed.text("command_args").strip())
    if not folder:
        return Response(["There is no run yet."])
    in_line = [f'"{command}" waits its turn.' for command in waiting.behind(folder.name)]
    return Response([fenced(status_text(run_status(folder, folder.read()))), *in_line])


def cancel(root: Path, typed: HookEvent) -> Response:
    """Ends a run, and drops the commands that wait for it."""
    unreadable = lifecycle.cancel_unreadable(root)
    try:
        folder = resuming.find(root, typed.session, typed.fields["pid"], typed.text("command_args").strip())
    except Refusal:
        if unreadable:
            return Response(unreadable)
        raise
    with changing(folder) as live:
        if (live.run.session.id, live.run.session.pid) != (typed.session, typed.fields["pid"]):
            _take_over(live, typed, "the run is ending")
        dropped = waiting.drop(folder.name)
        lifecycle.cancel(live, Transcripts())
    return Response([*unreadable, f"Cancelled {folder.name}.", *dropped], folder)


def resume(root: Path, typed: HookEvent) -> Response:
    """Makes this session the lead of a run, and goes on with it."""
    request = arguments.parse(typed.text("command_args"))
    with changing(resuming.find(root, typed.session, typed.fields["pid"], request.task)) as live:
        _lead(live, typed, no_team=request.no_team)
        lifecycle.resume(live, request)
        done = sum(progress.state == "done" for progress in live.run.steps.values())
    return Response(
        [f"Resumed {live.run.name} on {live.run.session.backend}. Steps already done: {done}."], live.folder
    )


def note(root: Path, typed: HookEvent) -> Response:
    """Passes the user's note on to the run's workers."""
    with changing(resuming.find(root, typed.session, typed.fields["pid"], "")) as live:
        receipt = steering.note(live, typed.text("command_args"))
    if live.run.session.id != typed.session:
        return Response([receipt])
    return Response([receipt], live.folder)


def redo(root: Path, typed: HookEvent) -> Response:
    """Has a step of this session's run, or of the latest, done again."""
    step, *why = typed.text("command_args").split(maxsplit=1) or [""]
    folder = _own_or_latest(root, typed)
    if not (step and folder):
        raise Refusal("Which step? Run /team:redo STEP [WHY]. To see the steps: /team:status")
    with changing(folder) as live:
        if not live.run.closed and resuming.led_elsewhere(live.run, typed.session, typed.fields["pid"]):
            raise Refusal(f"Another session leads {folder.name}. To take it over: /team:resume {folder.name}")
        _lead(live, typed)
        return Response([steering.redo(live, step, "".join(why))], folder)


def apply(root: Path, typed: HookEvent) -> Response:
    """Puts a run's patch into the working tree, or on a branch."""
    return Response([applying.take(root, taking.of_line(typed.text("command_args")))])


def _own_or_latest(root: Path, typed: HookEvent, name: str = "") -> runs.RunFolder | None:
    own = [folder for folder, run in runs.open_runs(root) if run.session.id == typed.session]
    if own and not name:
        return own[-1]
    return runs.choose(root, name)


def _lead(live: LiveRun, typed: HookEvent, *, no_team: bool = False) -> None:
    """Makes this session the one that leads the run, if it may spawn workers."""
    settings = config.load(live.root)
    before = live.run.session
    preflight.check_permissions(typed, settings)
    _take_over(live, typed, before.why or preflight.why_no_team(live.root, client.detect(), settings, no_team))
    changes: dict[str, object] = {"can_ask": preflight.can_ask(live.root)}
    if before.pid != live.run.session.pid:
        changes["skills"] = "inline"  # It is right for any kind of worker.
    live.record(Configured(changes))


def _take_over(live: LiveRun, typed: HookEvent, why_no_team: str | None) -> None:
    taken = [*team_folders.teammates(typed.session), *runs.worker_names(live.root, typed.session)]
    session = preflight.session_for(typed, client.detect(), why_no_team, taken)
    if session.pid == live.run.session.pid and live.run.session.id:  # After /clear, its workers are still there.
        session = dataclasses.replace(
            live.run.session,
            id=session.id,
            transcript=session.transcript,
            driver=session.driver,
            sandbox_folder=session.sandbox_folder,
        )
    lifecycle.move_to(live, session, Transcripts())
