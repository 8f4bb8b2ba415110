"""The cost check, which holds however a run is started."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from beeteam.engine.budget import history
from beeteam.engine.opening import Request, forced_steps
from beeteam.errors import Refusal
from beeteam.repo.project import is_autonomous
from beeteam.run import estimate
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.settings import Settings
from beeteam.store.config import Config
from beeteam.text import count

GO_ON = "Go on"


@dataclass(frozen=True)
class Cost:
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


def expected_cost(root: Path, recipe: ResolvedRecipe, request: Request, config: Config) -> Cost:
    forced = forced_steps(recipe, request)
    size = estimate.size(recipe, request.task, forced)
    parallel = estimate.has_parallel_work(recipe, estimate.expected_steps(recipe, request.task, forced))
    return Cost(size, parallel, estimate.tokens(size, recipe.plan_approval), config.ceiling, history(root, recipe.name))


def check_cost(root: Path, cost: Cost, request: Request, config: Config, *, can_ask: bool) -> Question | None:
    if not cost.too_high or request.accept_cost or not config.teams.high_cost_confirm or is_autonomous(root):
        return None
    if not can_ask:
        raise Refusal(
            f"Nothing was started: {cost}. Add --accept-cost, or in .bee/config.json raise "
            "agent_teams.max_tokens_per_team_op or set high_cost_confirm to false."
        )
    options = {GO_ON: "Start the run at this cost.", "Cancel": "Start nothing."}
    return Question("cost", "Cost", f"Start this run? {str(cost).capitalize()}.", options)


def settings_for(root: Path, cost: Cost, request: Request, config: Config, *, can_ask: bool) -> Settings:
    """A run above the ceiling gets this far only if its estimate is accepted, or no one watches it."""
    if request.approve_plans and not can_ask:
        raise Refusal("--approve-plans needs someone to ask. Without it, the coordinator judges the plans.")
    accepted = request.accept_cost or not is_autonomous(root)
    return Settings(
        max_workers=config.teams.max_team_size,
        estimate=cost.tokens,
        can_ask=can_ask,
        probe_seconds=config.teams.probe_seconds,
        budget=request.budget or max(cost.ceiling, cost.tokens * accepted),
        history=cost.history,
        approve_plans=request.approve_plans,
        offer=can_ask and config.teams.offer_next_steps,
        handshake=config.teams.shutdown == "handshake",
        shutdown_seconds=config.teams.shutdown_seconds,
        silence_seconds=config.teams.silence_seconds,
    )
