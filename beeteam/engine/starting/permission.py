"""The one question about running code, with which a run starts: the project's consent, or the commands that are new."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.engine.referee import consent, sandbox
from beeteam.engine.transaction import LiveRun
from beeteam.run.events.user import CommandsDeclined
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.session import Session
from beeteam.store import consents

KIND = "project"
ASK_EACH_TIME = "Ask each time"
DO_NOT_START = "Do not start"
_DISPENSABLE = "dispensable"  # the value of a question whose commands the run can do without
_CONSENT = (
    "May workers read and edit their own copies of this project and run its tests and linters there, "
    "and may bee-team build such copies and run the workers' checks and sweeps in them? "
    "This runs code that a model wrote."
)
_ANSWERS = {
    consent.ALLOW: "Now and in later runs in this project. Your deny and ask rules hold, and other commands meet them.",
    ASK_EACH_TIME: "Claude Code and bee-team ask about each edit and command that no rule allows.",
    DO_NOT_START: "Start nothing, and ask again next time.",
}


def question(
    root: Path, recipe: ResolvedRecipe, session: Session, needed: list[str], dispensable: list[str]
) -> Question | None:
    """Returns what to ask before code runs, if anything. Both lists hold commands that are not approved yet.

    A user who has chosen to be asked each time is not stopped at the start for a command that may never be needed.
    """
    commands = list(dict.fromkeys([*needed, *dispensable]))
    value = "" if needed else _DISPENSABLE
    if any(step.copy for step in recipe.steps) and not consents.is_answered(root):
        text = f"{_CONSENT} {sandbox.in_words(session)}"
        if commands:
            text += f" The project's own commands: {consent.shown(commands)}"
        return Question(KIND, "Permission", text, _ANSWERS, commands=commands, value=value)
    if needed or (dispensable and consents.is_given(root)):
        return _about_commands(commands, session, value)
    return None


def _about_commands(commands: list[str], session: Session, value: str) -> Question:
    asked = consent.question(commands, session, is_dispensable=value == _DISPENSABLE)
    return dataclasses.replace(asked, value=value)


def take_answer(live: LiveRun, asked: Question, answer: str) -> bool:
    """Saves the user's consent or approvals, and returns whether the run goes on."""
    if asked.kind != KIND:
        is_allowed = consent.take_answer(live, asked, answer)
        return is_allowed or (asked.value == _DISPENSABLE and answer in asked.options)
    session = live.run.session
    if answer == consent.ALLOW:
        consents.save(live.root, given=True, in_sandbox=sandbox.confines(session))
        for command in asked.commands:
            consent.approve(live, command)
    elif answer == ASK_EACH_TIME:
        consents.save(live.root, given=False)
        if asked.commands:
            live.ask(_about_commands(asked.commands, session, asked.value))
    else:
        live.record(CommandsDeclined(asked.commands))
    return answer in (consent.ALLOW, ASK_EACH_TIME)


def withdraw_if_unconfined(root: Path, session: Session) -> None:
    """Forgets a consent that was given for code in a sandbox, if this session has none."""
    if consents.was_given_in_sandbox(root) and not sandbox.confines(session):
        consents.forget(root)
