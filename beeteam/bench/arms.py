"""Puts a real case to one arm or to a blind judge, on the user's own client."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from pathlib import Path

from beeteam.bench import attempts, code_review, price, prompts
from beeteam.bench.attempts import Attempt
from beeteam.bench.cases import RealCase
from beeteam.bench.challenge import Challenge, read_reply
from beeteam.bench.projects import Projects
from beeteam.claude import headless
from beeteam.copies import disk
from beeteam.errors import Refusal

OF_KIND = {"bug": ("team", "plain"), "change": ("team", "prove", "plain", "code-review")}
_TEAMS = {"team": prompts.team, "prove": prompts.prove}
_WITHOUT_PLUGIN = ("--settings", json.dumps({"enabledPlugins": {"team@bee-team": False}}))


def permissions(case: RealCase) -> list[str]:
    """Returns the client's arguments for every arm: it may edit, test and read history, but not go online."""
    starts = [*case.prefixes, "git diff", "git log", "git show", "git blame", "git status"]
    allowed = [f"Bash({case.test})", *(f"Bash({start}:*)" for start in starts)]
    return [
        "--allowedTools",
        *allowed,
        "--disallowedTools",
        "WebFetch",
        "WebSearch",
        "--permission-mode",
        "acceptEdits",
    ]


def ask(session: headless.HeadlessClient, project: Path, prompt: str) -> str:
    """Returns the reply of a client that has no bee-team."""
    with session.catching_signals():
        session.ask(project, prompt, _WITHOUT_PLUGIN)
    if session.fault:
        raise Refusal(f"No report: {session.fault}. {session.last_words()}")
    return session.printed


def attempt(
    session: headless.HeadlessClient, projects: Projects, case: RealCase, arm: str, tell: Callable[[str], None]
) -> Attempt:
    """Puts the case to one arm. Raises Refusal if the session was cut short, which says nothing about the arm."""
    project = projects.prepare(case)
    started = time.monotonic()
    try:
        if arm in _TEAMS:
            recipe, request = _TEAMS[arm](case)
            headless.run_team(session, project, f"team:{recipe}", request, tell)
            if session.fault:
                raise Refusal(f"Incomplete: {session.fault}")
            result = attempts.from_run(project)
        elif arm == "code-review":
            result = Attempt(findings=code_review.read(ask(session, project, f"/code-review {prompts.CHANGE}")))
        else:
            result = attempts.from_folder(case, project, ask(session, project, prompts.plain(case)))
        result.seconds = round(time.monotonic() - started, 1)
        result.tokens = session.tokens()
        result.price = price.of_transcripts(session.transcripts())
    finally:
        disk.remove(project.parent)
    return result


def judgement(session: headless.HeadlessClient, opened: Challenge) -> Attempt:
    """Returns a blind judge's checks and votes, and removes the folders in which it worked."""
    session.arguments = ["--add-dir", *map(str, opened.folders.values()), *session.arguments]
    try:
        return read_reply(opened, ask(session, opened.unpatched, opened.brief))
    finally:
        for folder in (opened.unpatched, *opened.folders.values()):
            disk.remove(folder.parent)
