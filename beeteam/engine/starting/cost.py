"""Estimates what a run will cost, and asks about one that is above the ceiling."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from beeteam.engine.starting.request import Request
from beeteam.engine.supervision.budget import history
from beeteam.errors import Refusal
from beeteam.repo.project import is_autonomous
from beeteam.run import estimate
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe
from beeteam.store.config import Config
from beeteam.text import count

GO_ON = "Go on"


@dataclass(frozen=True)
class Cost:
    """A run's estimate in tokens, with the config's ceiling."""

    size: int
    parallel: bool
    tokens: int
    ceiling: int
    history: str

    @property
    def too_high(self) -> bool:
        return self.tokens > self.ceiling

    def __str__(self) -> str:
        workers = count(self.size, "worker")
        history = f" ({self.history})" if self.history else ""
        return f"the estimate of {self.tokens:,} tokens for {workers}{history} is above the ceiling of {self.ceiling:,}"


def expected_cost(root: Path, recipe: ResolvedRecipe, task: str, forced: dict[str, bool], config: Config) -> Cost:
    """Returns the estimate for a run of the recipe on this task."""
    size = estimate.size(recipe, task, forced)
    parallel = estimate.has_parallel_work(recipe, estimate.expected_steps(recipe, task, forced))
    return Cost(size, parallel, estimate.tokens(size, recipe.plan_approval), config.ceiling, history(root, recipe.name))


def question_about_cost(root: Path, cost: Cost, request: Request, config: Config, *, can_ask: bool) -> Question | None:
    """Returns the question about a cost above the ceiling, if one is needed. Refuses if no one can be asked."""
    if not cost.too_high or request.accept_cost or not config.teams.high_cost_confirm or is_autonomous(root):
        return None
    if not can_ask:
        raise Refusal(
            f"Nothing was started: {cost}. Add --accept-cost, or in .bee/config.json raise "
            "agent_teams.max_tokens_per_team_op or set high_cost_confirm to false."
        )
    options = {GO_ON: "Start the run at this cost.", "Cancel": "Start nothing."}
    return Question("cost", "Cost", f"Start this run? {str(cost).capitalize()}.", options)
