"""What a run has cost, and whether its budget allows more."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.engine.guard_rules import metered
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard.tokens import HOOK_BYTES, Meter
from beeteam.run import schedule
from beeteam.run.state import Run
from beeteam.store import metrics
from beeteam.store.runs import RunFolder
from beeteam.text import count


@dataclass
class Spent:
    tokens: int = 0
    cached: int = 0
    lead: int = 0
    steps: dict[str, tuple[int, int]] = field(default_factory=dict)  # tokens and cache reads


def measure(folder: RunFolder, run: Run, limit: int | None = None) -> Spent:
    spent = Spent()
    # A run can be looked at where it cannot be written. The reading is then taken again next time.
    with contextlib.suppress(OSError), Meter(str(folder.path)) as meter:
        meter.advance(metered(run), limit)
        spent = Spent(meter.total(), meter.total(kind="cached"), meter.total(run.lead_transcripts))
        for step in run.steps:
            paths = [path for worker in run.workers.values() if worker.step == step for path in worker.transcripts]
            spent.steps[step] = (meter.total(paths), meter.total(paths, "cached"))
    return spent


def count_lead_from_now(live: LiveRun) -> None:
    with Meter(str(live.folder.path)) as meter:
        meter.skip_to_end(live.run.session.transcript)


def enforce_budget(live: LiveRun) -> None:
    run = live.run
    if run.over_budget or run.result or schedule.all_settled(run):
        return
    spent = measure(live.folder, run, HOOK_BYTES).tokens
    if spent >= run.settings.budget:
        live.record("budget_spent")
        live.record(
            "say",
            text=f"The budget is spent: {spent:,} of {run.settings.budget:,} tokens. Workers hand off what they have, "
            f"and no step starts. Raise it with /team:resume --budget {2 * spent}, or end with /team:cancel.",
        )


def parse_budget(given: str) -> int:
    found = re.fullmatch(r"(\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,15})|(\d{1,9}(?:\.\d{1,2})?)([km])", given.lower())
    if found and found[1]:
        budget = int(re.sub("[,_]", "", found[1]))
    else:
        budget = round(float(found[2]) * {"k": 1e3, "m": 1e6}[found[3]]) if found else 0
    if not budget:
        raise Refusal(f'--budget takes a number of tokens above 0, such as 500000, 500k or 1.5m, not "{given[:40]}".')
    return budget


def history(root: Path, recipe: str) -> str:
    """The median of the recipe's complete, measured runs, or "" if it has none."""
    import statistics  # slow to load, and needed only when a run starts

    entries = (entry for entry in metrics.read(root)[0] if (entry.command, entry.result) == (recipe, "success"))
    given = (entry.extra.get("tokens_measured", "") for entry in entries)
    measured = [int(tokens) for tokens in given if tokens.isdecimal() and int(tokens)]
    return f"median of {count(len(measured), 'earlier run')}: {statistics.median(measured):,.0f}" if measured else ""
