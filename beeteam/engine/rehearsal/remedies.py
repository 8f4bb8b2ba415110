"""Puts a rehearsal's remedy to the user, and saves the answer in the config."""

from __future__ import annotations

import dataclasses
import json
from typing import Any

from beeteam.engine.referee import consent
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.proof.rehearsal import pattern_for
from beeteam.proof.verdict import shortlist
from beeteam.run.claims import ProofSettings
from beeteam.run.events.course import Configured
from beeteam.run.events.steps import Reopened
from beeteam.run.events.user import Say
from beeteam.run.question import Question
from beeteam.run.rehearsal import Rehearsal, Remedy
from beeteam.run.stored import dump, load
from beeteam.store import config
from beeteam.text import code_span, count, one_line

_PATHS_SHOWN = 20
KIND = "remedy"
USE = "Use in copies"
GO_ON = "Go on without"
STOP = "Do not start"


def question(remedy: Remedy) -> Question:
    """Returns the question that holds the run until the user has answered."""
    needs = _needs(remedy)
    pronoun = "them" if len(needs) > 1 else "it"
    text = f"The tests need {' and '.join(needs)}. Use {pronoun} in copies?"
    exposure = ""
    if remedy.include:
        exposure = "Workers and their tests can read those files. "
    options = {
        USE: f"{exposure}This is saved in {config.NAME}.",
        GO_ON: f"No proof covers {one_line(shortlist(remedy.tests), 200)}. You are not asked again.",
        STOP: "No worker has started.",
    }
    return Question(KIND, "Copies", text, options, value=json.dumps(dump(remedy)))


def refusal(remedy: Remedy, settings: ProofSettings) -> str:
    """Returns what to tell a user who cannot be asked."""
    setting = json.dumps({config.BLOCK: {"copies": _as_config(remedy, settings)}}, ensure_ascii=False)
    return (
        f"No worker was started. A copy of the project lacks {' and '.join(_needs(remedy))}, without which these tests "
        f"do not pass: {shortlist(remedy.tests)}.\nAdd this to {config.NAME}: {setting}\n"
        'Or, to go on with those tests not covered, set "when_lacking": "go-on" there.'
    )


def not_covered(rehearsal: Rehearsal) -> list[str]:
    """Returns a sentence for each cause for which tests are not covered."""
    causes = [
        (rehearsal.lacking, "they need ignored files or a build, which copies lack"),
        (rehearsal.unsure, rehearsal.why_unsure),
    ]
    return [f"Not covered, since {why}: {shortlist(tests)}" for tests, why in causes if tests]


def take_answer(live: LiveRun, asked: Question, answer: str) -> bool:
    """Saves the answer, has the run rehearse under it, and returns whether the run goes on."""
    remedy = load(Remedy, json.loads(asked.value))
    settings = live.run.settings.proof
    if answer == USE:
        changes = _as_config(remedy, settings)
        settings = dataclasses.replace(settings, **changes)
        if remedy.setup:
            consent.approve(live, remedy.setup)
    elif answer == GO_ON:
        changes = {"when_lacking": "go-on"}
        settings = dataclasses.replace(settings, asks_for_remedy=False)
    else:
        return False
    try:
        config.update(live.root, copies=changes)
    except Refusal as error:
        live.record(Say(f"Your answer holds for this run only. {error}"))
    live.record(Configured({"proof": dump(settings)}))
    step = next(name for name, progress in live.run.steps.items() if progress.step.action == "rehearse")
    live.record(Reopened(step, "it is run with your answer"))
    return True


def _needs(remedy: Remedy) -> list[str]:
    shown = [code_span(one_line(path, 80)) for path in remedy.include[:_PATHS_SHOWN]]
    more = len(remedy.include[_PATHS_SHOWN:])
    if more:
        shown.append(count(more, "more ignored path"))
    if remedy.setup:
        shown.append(code_span(remedy.setup))
    return shown


def _as_config(remedy: Remedy, settings: ProofSettings) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if remedy.include:
        changes["include"] = [*settings.include, *map(pattern_for, remedy.include)]
    if remedy.setup:
        changes["setup"] = remedy.setup
    return changes
