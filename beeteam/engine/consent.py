"""A command from the repository or from a model runs only once the user has approved it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from beeteam.engine.transaction import LiveRun
from beeteam.run.events.user import CommandsDeclined
from beeteam.run.question import Question
from beeteam.store import approvals

ALLOW = "Allow"


def allowed(live: LiveRun, command: str) -> bool:
    """Neither kind of approval is kept in the run's log, which a repository could supply."""
    return approvals.approved(live.root, command) or approvals.approved(live.folder.path, command)


def allow_for_run(run_folder: Path, commands: Iterable[str]) -> None:
    for command in commands:
        approvals.approve(run_folder, command)


def question(commands: list[str], step: str = "", worker: str = "") -> Question:
    options = {
        ALLOW: "Run it as you, outside Claude Code's permissions, now and in later runs in this project.",
        "Do not run it": "The project's own test command is used, if it can be." if step else "Start nothing.",
    }
    # In full and escaped, so that nothing in it can hide from the user.
    shown = " and ".join(command if command.isprintable() else ascii(command) for command in commands)
    asker = f"{worker} wants its tests checked with" if step else "This team's work is checked with"
    return Question("command", "Command", f"May bee-team run this? {asker}: {shown}", options, step, worker, commands)


def take_answer(live: LiveRun, asked: Question, answer: str) -> bool:
    if answer != ALLOW:
        live.record(CommandsDeclined(asked.commands))
        return False
    for command in asked.commands:
        approvals.approve(live.root, command)
    return True
