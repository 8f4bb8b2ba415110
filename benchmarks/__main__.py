"""Prints each figure beside its goal, and exits 1 if one is missed."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
from collections.abc import Callable, Iterable

import benchmarks
from benchmarks.timing import Row


def parts() -> dict[str, Callable[[], Iterable[Row]]]:
    """A module of this package is a part if it has a function called `rows`, or called as the module is."""
    found = {}
    for name in sorted(module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"):
        module = importlib.import_module(f"benchmarks.{name}")
        if rows := getattr(module, "rows", None) or getattr(module, name, None):
            found[name] = rows
    return found


def show(rows: Iterable[Row]) -> bool:
    """Prints the rows, and returns whether all met their goals."""
    all_met = True
    for name, value, goal in rows:
        met = goal is None or value <= goal
        all_met = all_met and met
        verdict = "" if goal is None else f"goal {goal:,}" + ("" if met else ": MISSED")
        print(f"{name:<62}{round(value, 2):>8,}  {verdict}", flush=True)
    return all_met


def main(arguments: list[str] | None = None) -> int:
    known = parts()
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("part", nargs="*", help=f"any of {', '.join(known)}; all by default")
    chosen = ["trees" if part == "tree" else part for part in parser.parse_args(arguments).part]  # its earlier name
    if unknown := [part for part in chosen if part not in known]:
        parser.error(f"there is no part {unknown[0]}. Choose from: {', '.join(known)}")
    print('Ratios are to python3 -I -S -c "import json". The model is scripted.')
    met = [show(known[part]()) for part in chosen or known]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
