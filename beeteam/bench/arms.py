"""Puts a real case to one arm, on the user's own client."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from pathlib import Path

from beeteam.bench import attempts, code_review, prompts
from beeteam.bench.attempts import Attempt
from beeteam.bench.cases import RealCase
from beeteam.bench.projects import Projects
from beeteam.claude import headless
from beeteam.copies import disk
from beeteam.errors import Refusal

OF_KIND = {"bug": ("team", "plain"), "change": ("team", "plain", "code-review")}
_WITHOUT_PLUGIN = ("--settings", json.dumps({"enabledPlugins": {"team@bee-team": False}}))


def permissions(case: RealCase) -> list[str]:
    """The same for every arm: it may edit, run the case's commands and read git's history, but not go online."""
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


def ask(session: headless.Session, project: Path, prompt: str) -> str:
    """The reply of a client that has no bee-team."""
    with session.catching_signals():
        session.ask(project, prompt, _WITHOUT_PLUGIN)
    if session.fault:
        raise Refusal(f"No report: {session.fault}. {session.last_words()}")
    return session.printed


def attempt(
    session: headless.Session, projects: Projects, case: RealCase, arm: str, tell: Callable[[str], None]
) -> Attempt:
    """Raises Refusal if the session was cut short, since that says nothing about the arm."""
    project = projects.prepare(case)
    started = time.monotonic()
    try:
        if arm == "team":
            recipe, request = prompts.team(case)
            headless.run_team(session, project, f"team:{recipe}", request, tell)
            if session.fault:
                raise Refusal(f"Incomplete: {session.fault}")
            made = attempts.from_run(project)
        elif arm == "code-review":
            made = Attempt(findings=code_review.read(ask(session, project, f"/code-review {prompts.CHANGE}")))
        else:
            made = attempts.from_folder(case, project, ask(session, project, prompts.plain(case)))
        made.seconds, made.tokens = round(time.monotonic() - started, 1), session.tokens()
    finally:
        disk.remove(project.parent)
    return made
