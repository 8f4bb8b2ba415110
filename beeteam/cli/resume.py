"""`bee-team resume`: goes on with an unfinished run."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli import hand
from beeteam.cli.selection import chosen_run, requested
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing


def resume(options: Namespace) -> None:
    """Lets an unfinished run go on, and prints the effects that are due."""
    with changing(chosen_run(options)) as live:
        hand.require_unfinished(live.run)
        lifecycle.resume(live, requested(options))
        due = hand.drive(live)
    hand.print_block(live, due)
