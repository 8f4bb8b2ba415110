"""Keeps the commands that wait for their session's run to end."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from typing import NamedTuple

from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import changing
from beeteam.guard.event import HookEvent
from beeteam.run.state import Run
from beeteam.store import files, runs
from beeteam.text import one_line


class Waiting(NamedTuple):
    """A command that starts a run, as it is kept until its turn."""

    team: str  # the name by which its recipe is loaded
    request: Request
    cwd: str

    def __str__(self) -> str:
        return one_line(f"{self.team.removeprefix('team:')} {self.request.task}", 80)


def line_up(root: Path, typed: HookEvent, command: Waiting) -> Run | None:
    """Puts the command behind the run that this client is at work on, and returns that run, if there is one."""
    for folder, run in runs.open_runs(root):
        is_own = (run.session.id, run.session.pid) == (typed.session, typed.fields.get("pid"))
        if not is_own or run.session.headless or not run.recipe.has_workers(run.forced):
            continue
        with changing(folder) as live:  # The lock keeps the run from ending before the command is stored.
            if not live.run.result:
                _store(run.name, [*behind(run.name), command])
                return live.run
    return None


def behind(run: str) -> list[Waiting]:
    """Returns the commands that wait for that run, in the order in which they were typed."""
    stored = files.read_json(_path(run)) or {"commands": []}
    return [Waiting(team, Request(**request), cwd) for team, request, cwd in stored["commands"]]


def take(run: str) -> list[Waiting]:
    """Returns the commands that wait for that run, and forgets them."""
    commands = behind(run)
    if commands:
        os.unlink(_path(run))
    return commands


def drop(run: str) -> list[str]:
    """Forgets the commands that wait for that run, and returns a line about each."""
    return [f'"{command}" was waiting, and will not start.' for command in take(run)]


def hand_on(run: str, successor: str) -> None:
    """Has the commands that wait for a run wait for the one that has taken its place."""
    commands = take(run)
    if commands:
        _store(successor, commands)


def _store(run: str, commands: list[Waiting]) -> None:
    rows = [(team, dataclasses.asdict(request), cwd) for team, request, cwd in commands]
    files.write_json(_path(run), {"commands": rows})


def _path(run: str) -> str:
    """A request can allow commands, so it is kept where a repository cannot supply one."""
    return files.data_path("waiting", run)
