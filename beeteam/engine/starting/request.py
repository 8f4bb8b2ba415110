"""What the user asked for, and the one table of flags that the command line and the slash commands share."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from beeteam.errors import Refusal

if TYPE_CHECKING:
    from beeteam.run.recipe import ResolvedRecipe

MAX_TASK_BYTES = 64 * 1024


@dataclass
class Request:
    """What the user has asked for: the task, and a field for each flag."""

    task: str = ""
    purpose: str = ""  # what the conversation says that a change is for
    with_steps: list[str] = field(default_factory=list)
    without_steps: list[str] = field(default_factory=list)
    allow_main: bool = False
    no_team: bool = False
    accept_cost: bool = False
    budget: int = 0
    approve_plans: bool = False
    allow_commands: list[str] = field(default_factory=list)
    allow_prefixes: list[str] = field(default_factory=list)
    from_run: str = ""
    only: list[str] = field(default_factory=list)
    failing: bool = False
    good: str = ""
    quick: bool = False
    full: bool = False
    comment: bool = False
    fix: bool = False
    allow_fork: bool = False


def parse_budget(text: str) -> int:
    """Returns the number of tokens that a text such as 500000, 500k or 1.5m stands for. Raises Refusal."""
    short = re.fullmatch(r"(\d{1,9}(?:\.\d{1,2})?)([km])", text.lower())
    budget = 0
    if short:
        budget = round(float(short[1]) * {"k": 1e3, "m": 1e6}[short[2]])
    elif re.fullmatch(r"\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,15}", text):
        budget = int(re.sub("[,_]", "", text))
    if not budget:
        raise Refusal(f'--budget takes a number of tokens above 0, such as 500000, 500k or 1.5m, not "{text[:40]}".')
    return budget


class Value(NamedTuple):
    """What follows a flag. If `parse` gives a list, the flag may be repeated."""

    name: str
    described: str
    parse: Callable[[str], Any] = str


_STEPS = Value("STEP", "the name of a step", lambda text: text.split(","))
_COMMAND = Value("COMMAND", "a command in quotes", lambda text: [text])


class Flag(NamedTuple):
    name: str
    field: str
    help: str
    value: Value | None = None
    applies: Callable[[ResolvedRecipe], bool] = lambda _: True

    def set(self, request: Request, text: str = "") -> None:
        """Puts the flag's value into the request. A repeated flag adds to its list."""
        value = self.value.parse(text) if self.value else True
        if isinstance(value, list):
            value = getattr(request, self.field) + value
        setattr(request, self.field, value)


def _reviews(recipe: ResolvedRecipe) -> bool:
    return recipe.on_change


def _fixes(recipe: ResolvedRecipe) -> bool:
    return recipe.about == "bugs"


FLAGS = {
    flag.name: flag
    for flag in (
        Flag("--with", "with_steps", "run this step, whatever its condition says", _STEPS),
        Flag("--without", "without_steps", "skip this step, whatever its condition says", _STEPS),
        Flag("--allow-main", "allow_main", "start on the default branch"),
        Flag("--no-team", "no_team", "use subagents, not teammates"),
        Flag("--accept-cost", "accept_cost", "go on when the estimate is above the ceiling"),
        Flag("--approve-plans", "approve_plans", "judge the writers' plans yourself"),
        Flag(
            "--budget",
            "budget",
            "the most tokens that the run may use, such as 500k",
            Value("N", "a number of tokens", parse_budget),
        ),
        Flag("--allow-command", "allow_commands", "let the engine run this gate or check in this run", _COMMAND),
        Flag("--allow-prefix", "allow_prefixes", "let it run any one simple command that starts so", _COMMAND),
        Flag("--from", "from_run", "make that run's critical fixes", Value("RUN", "the name of a run")),
        Flag(
            "--only",
            "only",
            "with --from: fix these findings",
            Value("ID", "a finding's id or number", _STEPS.parse),
            _fixes,
        ),
        Flag("--failing", "failing", "fix the suite's failing tests", applies=_fixes),
        Flag(
            "--good",
            "good",
            "a revision without the bug, from which to bisect",
            Value("REV", "a revision"),
            lambda recipe: any(step.action == "bisect" for step in recipe.steps),
        ),
        Flag(
            "--quick", "quick", "run only the main reviewer and the engine", applies=lambda recipe: bool(recipe.quick)
        ),
        Flag("--full", "full", "review the whole change, also what was reviewed before", applies=_reviews),
        Flag("--comment", "comment", "post the review on the pull request", applies=_reviews),
        Flag("--allow-fork", "allow_fork", "let the code of a fork's pull request be run", applies=_reviews),
        Flag("--fix", "fix", "hand the review's findings to the fix team", applies=_reviews),
    )
}


def flag_words(request: Request) -> list[str]:
    """Returns the flags that give this request, each with its value, quoted for a slash command or a shell."""
    words = []
    for flag in FLAGS.values():
        setting = getattr(request, flag.field)
        if not setting:
            continue
        values = setting if isinstance(setting, list) else [setting]
        for value in values:
            if flag.value:
                words.append(f"{flag.name} {shlex.quote(str(value))}")
            else:
                words.append(flag.name)
    return words
