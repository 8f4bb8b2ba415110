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
    """Returns the text's first words in lower case, joined by hyphens."""
    return "-".join(re.findall("[a-z0-9]+", text.lower())[:words])[:40].strip("-")


def free_name(base: Path, recipe: ResolvedRecipe, task: str) -> str:
    """Returns a name for a new branch that no branch has yet."""
    kind = slug(recipe.name) or "team"
    if recipe.task_name == "symptom":
        kind = "fix"
    wanted = f"{kind}/{slug(task, 4) or 'work'}"
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(name for name in names if git.git(base, "rev-parse", "--verify", "-q", f"refs/heads/{name}") is None)


def question(root: Path, recipe: ResolvedRecipe, request: Request, *, can_ask: bool) -> Question | None:
    """Returns the question about a new branch, if the run needs one. Refuses if no one can be asked."""
    base = recipe.base(root)
    if not recipe.needs_branch or request.allow_main:
        return None
    current = project.branch(base)
    if current not in _default_branches(base):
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


def take_answer(live: LiveRun, asked: Question, answer: str) -> bool:
    """Makes the branch or stays, as the user says, and returns whether the run goes on."""
    create, stay = asked.options
    if answer == stay:
        live.record(Configured({"allow_main": True}))
    elif answer == create:
        try:
            git.run(live.base, "switch", "-q", "-c", asked.value)
        except Refusal as error:
            live.record(Say(str(error)))
            return False
    return answer in asked.options
