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
from beeteam.text import code_span, one_line

ALLOW = "Allow"
_STAYS_UNPROVED = "What it would show stays unproved."
FORK = Question(
    "fork",
    "Fork",
    "This pull request comes from a fork. May its code be run on this machine?",
    {"Only read it": "Its findings are quoted, and none is proved.", ALLOW: "Reviewers and checks may run it, as you."},
)


def rules_of(root: Path, session: Session) -> UserRules:
    """Reads the user's permission rules. They may change during a run, so each decision reads them anew."""
    return UserRules(str(root), session.pid)


def allowed(live: LiveRun, command: str) -> bool:
    """Says whether the user has approved the command, for the project or for this run."""
    return allowed_in(live.folder, rules_of(live.root, live.run.session), command)


def allowed_in(folder: RunFolder, rules: UserRules, command: str) -> bool:
    """Says what `allowed` does, for a run that is not locked."""
    if approvals.approved(folder.path, command) or starts_with(command, approvals.prefixes(folder.path)):
        return True
    return _is_approved_for_project(folder.root, rules, command)


def _is_approved_for_project(root: Path, rules: UserRules, command: str) -> bool:
    """Under an ask rule, a yes holds only for the run in which it was given."""
    return approvals.approved(root, command) and not _rule_on(root, rules.ask, command)


def covers(folder: RunFolder, command: str) -> bool:
    """Says whether the engine may run a model's check or sweep, or the manifest's build or install, in a copy.

    The project's consent answers only what the client would have asked by default, so no rule may deny it or ask.
    """
    return covers_under(folder, rules_of(folder.root, folder.read().session), command)


def covers_under(folder: RunFolder, rules: UserRules, command: str) -> bool:
    """Says what `covers` does, for a caller that has read the rules."""
    if allowed_in(folder, rules, command):
        return True
    return consents.is_given(folder.root) and not _rule_on(folder.root, [*rules.deny, *rules.ask], command)


def denial(root: Path, rules: UserRules, command: str) -> str | None:
    """Returns a sentence on the user's deny rule that covers the command, or None. No approval outweighs it."""
    rule = _rule_on(root, rules.deny, command)
    if not rule:
        return None
    return f"A deny rule in your Claude Code settings, {code_span(rule)}, covers {code_span(one_line(command, 200))}."


def _rule_on(root: Path, rules: list[str], command: str) -> str:
    return permission_rules.first_hit(rules, "Bash", {"command": command}, str(root), str(root))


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


def missing(root: Path, session: Session, request: Request, commands: Iterable[str], *, can_ask: bool) -> list[str]:
    """Returns the commands that the user must be asked about before a run starts.

    Refuses if no one can be asked, or if a rule denies one of the commands.
    """
    rules = rules_of(root, session)
    unapproved = []
    for command in dict.fromkeys(filter(None, commands)):
        denied = denial(root, rules, command)
        if denied:
            raise Refusal(f"Nothing was started. {denied} Change that rule, or the command.")
        is_allowed_by_flag = command in request.allow_commands or starts_with(command, request.allow_prefixes)
        if not (is_allowed_by_flag or _is_approved_for_project(root, rules, command)):
            unapproved.append(command)
    if unapproved and not can_ask:
        raise Refusal(
            "Nothing was started: commands that come from the repository run only with your permission. "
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
        approve(live, command)
    return True


def approve(live: LiveRun, command: str) -> None:
    """Stores the user's yes to the command: for the project, and for this run, where it also answers an ask rule."""
    approvals.approve(live.root, command)
    approvals.approve(live.folder.path, command)
