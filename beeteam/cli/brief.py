"""`bee-team brief`: prints a step's brief."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli import hand
from beeteam.cli.selection import chosen_run
from beeteam.engine.handoffs.brief import write_brief


def brief(options: Namespace) -> None:
    """Prints the brief of a step that no longer waits for others."""
    folder = chosen_run(options)
    run = folder.read()
    hand.require_step(run, options.step, ("ready", "running", "done", "failed"))
    print(write_brief(folder, run, options.step), end="")
