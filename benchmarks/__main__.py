"""Prints each figure beside its goal, and exits 1 if one is missed."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from benchmarks import composition, context, hooks, listing, trees
from benchmarks.timing import Row


def lead_context() -> Iterator[Row]:
    yield "Always loaded (bytes)", context.always_loaded(), 2000
    run = context.six_step_run()
    yield "Six-step run: growth of the lead's context (bytes)", run.pop("grew"), 8192
    yield "Six-step run: written by the lead (bytes)", run.pop("written"), 2048
    yield "Six-step run: the lead's requests", run.pop("requests"), 14
    for name, size in run.items():
        yield f"{name.capitalize()} (bytes)", size, None
    apart = context.six_step_run(staggered=True)
    yield "Workers finishing seconds apart: growth (bytes)", apart["grew"], None
    yield "Workers finishing seconds apart: requests", apart["requests"], None


PARTS = {
    "hooks": hooks.hook_costs,
    "context": lead_context,
    "listing": listing.listing,
    "tree": trees.tree_comparison,
    "composition": composition.composition,
}


def main() -> int:
    print('Ratios are to python3 -I -S -c "import json". The model is scripted.')
    missed = False
    for part in sys.argv[1:] or PARTS:
        for name, value, goal in PARTS[part]():
            miss = goal is not None and value > goal
            missed |= miss
            verdict = "" if goal is None else f"goal {goal:,}" + ": MISSED" * miss
            print(f"{name:<62}{round(value, 2):>8,}  {verdict}", flush=True)
    return int(missed)


raise SystemExit(main())
