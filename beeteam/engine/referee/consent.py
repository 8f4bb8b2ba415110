"""A command from the repository or from a model runs only once the user has approved it.

No approval is kept in the run's folder, which a repository could supply.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from pathlib import Path

from beeteam import shell
from beeteam.engine.referee import sandbox
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard import permission_rules
from beeteam.guard.user_rules import UserRules
from beeteam.run.events.user import CommandsDeclined
from beeteam.run.question import Question
from beeteam.run.session import Session
from beeteam.store import approvals, consents
from beeteam.store.runs import RunFolder

ALLOW = "Allow"
_STAYS_UNPROVED = "What it would show stays unproved."
FORK = Question(
    "fork",
    "Fork",
    "This pull request comes from a fork. May its code be run on this machine?",
    {"Only read it": "Its findings are quoted, and none is proved.", ALLOW: "Reviewers and checks may run it, as you."},
)


def allowed(live: LiveRun, command: str) -> bool:
    """Says whether the user has approved the command, for the project or for this run."""
    return allowed_in(live.folder, command)


def allowed_in(folder: RunFolder, command: str) -> bool:
    """Says what `allowed` does, for a run that is not locked."""
    literally = approvals.approved(folder.root, command) or approvals.approved(folder.path, command)
    return literally or starts_with(command, approvals.prefixes(folder.path))


def covers(folder: RunFolder, command: str) -> bool:
    """Says whether the engine may run a model's check or sweep, or the manifest's build or install, in a copy.

    The project's consent answers only what the client would have asked by default, so no rule may deny it or ask.
    """
    if allowed_in(folder, command):
        return True
    if not consents.is_given(folder.root):
        return False
    root = str(folder.root)
    rules = UserRules(root, folder.read().session.pid)
    return not permission_rules.first_hit([*rules.deny, *rules.ask], "Bash", {"command": command}, root, root)


def is_denied(folder: RunFolder, command: str) -> bool:
    """Says whether a deny rule of the user's covers the command.

    For a model's command or a linter, no approval outweighs that.
    """
    root = str(folder.root)
    denials = UserRules(root, folder.read().session.pid).deny
    return bool(permission_rules.first_hit(denials, "Bash", {"command": command}, root, root))


def starts_with(command: str, prefixes: Iterable[str]) -> bool:
    """Says whether the line is one simple command whose first words are those of a prefix."""
    words = shell.simple_words(command)
    starts = filter(None, map(shell.simple_words, prefixes))
    return words is not None and any(words[: len(start)] == start for start in starts)


def validate_prefixes(request: Request) -> None:
    """Raises Refusal for an --allow-prefix that is not the start of one simple command."""
    for prefix in request.allow_prefixes:
        if not shell.simple_words(prefix):
            raise Refusal(
                f"--allow-prefix takes the first words of one simple command, such as 'python -m pytest', "
                f"not {shlex.quote(prefix[:200])}. For a whole line, use --allow-command."
            )


def allow_for_run(run_folder: Path, request: Request) -> None:
    """Approves the request's commands and prefixes, for this run only."""
    validate_prefixes(request)
    for command in request.allow_commands:
        approvals.approve(run_folder, command)
    approvals.approve_prefixes(run_folder, request.allow_prefixes)


def missing(root: Path, request: Request, commands: Iterable[str], *, can_ask: bool) -> list[str]:
    """Returns the commands that the user must be asked about before a run starts. Refuses if no one can be."""
    unapproved = [
        command
        for command in dict.fromkeys(filter(None, commands))
        if not (command in request.allow_commands or starts_with(command, request.allow_prefixes))
        and not approvals.approved(root, command)
    ]
    if unapproved and not can_ask:
        raise Refusal(
            "Nothing was started: this team runs commands that come from the repository. "
            f"To allow them, add: {flags_for(unapproved)}"
        )
    return unapproved


def flags_for(commands: Iterable[str]) -> str:
    """Returns the flags that would allow these commands."""
    return " ".join(f"--allow-command {shlex.quote(command)}" for command in commands)


def question(
    commands: list[str], session: Session, step: str = "", worker: str = "", *, is_dispensable: bool = False
) -> Question:
    """Asks about commands that are not approved: at the start, for an engine's step, or for a worker's handoff."""
    if worker:
        asker = f"{worker} wants its tests checked with"
        otherwise = "The project's own test command is used, if it can be."
    elif step:
        asker = f"Step {step} tests the workers' claims with"
        otherwise = _STAYS_UNPROVED
    else:
        asker = "This team's work is checked with"
        otherwise = "Start nothing."
        if is_dispensable:
            otherwise = _STAYS_UNPROVED
    options = {
        ALLOW: f"Run it now and in later runs in this project. {sandbox.in_words(session)}",
        "Do not run it": otherwise,
    }
    text = f"May bee-team run this? {asker}: {shown(commands)}"
    return Question("command", "Command", text, options, step, worker, commands)


def shown(commands: list[str]) -> str:
    """Returns the commands in full and escaped, so that nothing in them can hide from the user."""
    return " and ".join(command if command.isprintable() else ascii(command) for command in commands)


def take_answer(live: LiveRun, asked: Question, answer: str) -> bool:
    """Approves or declines the commands that were asked about, and returns whether they may run."""
    if answer != ALLOW:
        live.record(CommandsDeclined(asked.commands))
        return False
    for command in asked.commands:
        approvals.approve(live.root, command)
    return True
