"""`bee-team resume`: goes on with an unfinished run."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli import hand
from beeteam.cli.selection import chosen_run, requested
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing


def resume(options: Namespace) -> None:
    with changing(chosen_run(options)) as live:
        hand.require_unfinished(live.run)
        lifecycle.resume(live, requested(options))
        due = hand.drive(live)
    if block := hand.block(live, due):
        print(block)
    else:
        print(f"Nothing is due in {live.run.name}.", file=sys.stderr)
