"""The slash commands that act on a run under way."""

from __future__ import annotations

from pathlib import Path

from beeteam.engine.live import changing
from beeteam.errors import Refusal
from beeteam.host import preflight, turns
from beeteam.host.actions import Action, say
from beeteam.host.event import HookEvent
from beeteam.store import config, runs


def _own_run(root: Path, session: str) -> runs.RunFolder:
    for folder, run in runs.open_runs(root):
        if run.seat.session == session:
            return folder
    raise Refusal("No run is open in this session.")


def cancel(root: Path, typed: HookEvent) -> list[Action]:
    with changing(_own_run(root, typed.session)) as live:
        live.record("cancelled")
        live.record("say", text=f"Cancelled {live.run.name}.")
        return turns.next_turn(live, can_show=False).actions


def resume(root: Path, typed: HookEvent) -> list[Action]:
    preflight.check_permissions(typed, config.load(root))
    with changing(_own_run(root, typed.session)) as live:
        live.record("resumed")
        return [*turns.next_turn(live, can_show=False).actions, say(f"Resumed {live.run.name}.")]
