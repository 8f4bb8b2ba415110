"""What a run has cost, and whether its budget allows more."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.engine.guard_rules import metered
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard.tokens import HOOK_BYTES, Meter
from beeteam.run import schedule
from beeteam.run.events.course import BudgetSpent, Configured
from beeteam.run.events.user import Say
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.store import metrics
from beeteam.store.runs import RunFolder
from beeteam.text import count


@dataclass
class Spent:
    """The tokens that a run has used: in all, from the cache, by the lead, and by step."""

    tokens: int = 0
    cached: int = 0
    lead: int = 0
    steps: dict[str, tuple[int, int]] = field(default_factory=dict)  # tokens and cache reads


def measure(folder: RunFolder, run: Run, limit: int | None = None) -> Spent:
    """Returns what the run has used, after reading up to `limit` more bytes of its transcripts."""
    spent = Spent()
    # A run can be looked at where it cannot be written. The reading is then taken again next time.
    with contextlib.suppress(OSError), Meter(str(folder.path)) as meter:
        meter.advance(metered(run), limit)
        spent = Spent(meter.total(), meter.total(kind="cached"), meter.total(run.lead_transcripts))
        shares = [_shares(meter, worker) for worker in run.workers.values()]
        for step in run.steps:
            of_step = [share[step] for share in shares if step in share]
            spent.steps[step] = (sum(tokens for tokens, _ in of_step), sum(cached for _, cached in of_step))
    return spent


def _shares(meter: Meter, worker: Worker) -> dict[str, tuple[int, int]]:
    """Returns the worker's tokens and cache reads, by step."""
    tokens = meter.total(worker.transcripts) - sum(tokens for tokens, _ in worker.spent_on.values())
    cached = meter.total(worker.transcripts, "cached") - sum(cached for _, cached in worker.spent_on.values())
    return {**worker.spent_on, worker.step: (tokens, cached)}


def count_lead_from_now(live: LiveRun) -> None:
    """Leaves what the lead has used so far out of the run's cost."""
    with Meter(str(live.folder.path)) as meter:
        meter.skip_to_end(live.run.session.transcript)


def enforce(live: LiveRun) -> None:
    """Marks the run as over its budget once that is spent, and tells the user."""
    run = live.run
    if run.over_budget or run.result or schedule.all_settled(run):
        return
    spent = measure(live.folder, run, HOOK_BYTES).tokens
    if spent >= run.settings.budget:
        live.record(BudgetSpent())
        live.record(
            Say(
                f"The budget is spent: {spent:,} of {run.settings.budget:,} tokens. Workers hand off what they have, "
                f"and no step starts. Raise it with /team:resume --budget {2 * spent}, or end with /team:cancel."
            )
        )


def raise_to(live: LiveRun, budget: int) -> None:
    """Sets the budget with which a run goes on, or refuses one that is spent. With 0 it keeps the one it has."""
    spent = measure(live.folder, live.run).tokens
    budget = budget or live.run.settings.budget
    if spent >= budget and not schedule.all_settled(live.run):
        raise Refusal(
            f"{spent:,} tokens are spent, of a budget of {budget:,}. Raise it: /team:resume --budget {2 * spent}"
        )
    if budget > live.run.settings.budget:
        with Meter(str(live.folder.path)) as meter:
            meter.forget_warnings()
    live.record(Configured({"budget": budget}))


def history(root: Path, recipe: str) -> str:
    """Returns a phrase with the median cost of the recipe's complete, measured runs, or "" if it has none."""
    import statistics  # slow to load, and needed only when a run starts

    entries = (entry for entry in metrics.read(root)[0] if (entry.command, entry.result) == (recipe, "success"))
    logged = (entry.extra.get("tokens_measured", "") for entry in entries)
    measured = [int(tokens) for tokens in logged if tokens.isdecimal() and int(tokens)]
    if not measured:
        return ""
    return f"median of {count(len(measured), 'earlier run')}: {statistics.median(measured):,.0f}"
