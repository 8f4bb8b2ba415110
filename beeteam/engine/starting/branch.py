"""Keeps a team that works on a branch off the default one, unless the user wants it there."""

from __future__ import annotations

import itertools
import re
import shlex
from pathlib import Path

from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.repo import git, project
from beeteam.run.events.course import Configured
from beeteam.run.events.user import Say
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe


def slug(text: str, words: int | None = None) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower())[:words])[:40].strip("-")


def free_name(base: Path, recipe: ResolvedRecipe, task: str) -> str:
    """A name for a new branch."""
    kind = "fix" if recipe.task_name == "symptom" else slug(recipe.name) or "team"
    wanted = f"{kind}/{slug(task, 4) or 'work'}"
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(name for name in names if git.git(base, "rev-parse", "--verify", "-q", f"refs/heads/{name}") is None)


def check(root: Path, recipe: ResolvedRecipe, request: Request, *, can_ask: bool) -> Question | None:
    base = recipe.base(root)
    if (
        not recipe.needs_branch
        or request.allow_main
        or (current := project.branch(base)) not in _default_branches(base)
    ):
        return None
    name = free_name(base, recipe, request.task)
    if not can_ask:
        raise Refusal(
            f"You are on {current}, and this team works on a branch. Run: git switch -c {shlex.quote(name)}\n"
            f"Or add --allow-main to stay on {current}."
        )
    options = {f"Create {name}": "Your uncommitted changes come along.", "Stay": f"Work on {current}."}
    return Question("branch", "Branch", f"You are on {current}. Create {name}, or stay?", options, value=name)


def _default_branches(base: Path) -> list[str]:
    remote = (git.git(base, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD") or "").strip()
    return ["main", "master", *filter(None, [remote.removeprefix("origin/")])]


def take_answer(live: LiveRun, question: Question, answer: str) -> bool:
    """Returns whether the run goes on."""
    create, stay = question.options
    if answer == stay:
        live.record(Configured({"allow_main": True}))
    elif answer == create:
        try:
            git.run(live.base, "switch", "-q", "-c", question.value)
        except Refusal as error:
            live.record(Say(str(error)))
            return False
    return answer in question.options
