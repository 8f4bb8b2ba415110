"""`bee-team redo`: runs a step again, and what came after it."""

from __future__ import annotations

from argparse import Namespace

from beeteam.claude.witness import Transcripts
from beeteam.cli import hand
from beeteam.cli.selection import chosen_run
from beeteam.engine import lifecycle, steering
from beeteam.engine.transaction import changing
from beeteam.run.events.course import Configured
from beeteam.run.session import Session


def redo(options: Namespace) -> None:
    """Opens the step again. A closed run is driven by hand from then on."""
    with changing(chosen_run(options)) as live:
        if live.run.closed:  # No session is left to start its workers.
            lifecycle.move_to(live, Session(), Transcripts())
            live.record(Configured({"can_ask": False, "skills": "inline"}))
        print(steering.redo(live, options.step, " ".join(options.why)))
        hand.drive(live)
