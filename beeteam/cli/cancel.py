"""`bee-team cancel`: ends a run and writes a partial report."""

from __future__ import annotations

from argparse import Namespace

from beeteam.claude import processes
from beeteam.claude.witness import Transcripts
from beeteam.cli import hand
from beeteam.cli.selection import chosen_run, project_root
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing
from beeteam.store import runs


def cancel(options: Namespace) -> None:
    """Ends the chosen run, and any open run whose log cannot be read."""
    root = project_root()
    unreadable = lifecycle.cancel_unreadable(root)
    for line in unreadable:
        print(line)
    if unreadable and options.run not in [folder.name for folder, _ in runs.open_runs(root)]:
        return
    with changing(chosen_run(options)) as live:
        hand.require_unfinished(live.run)
        if live.run.session.id and processes.alive(live.run.session.pid):
            lifecycle.cancel(live, Transcripts())  # Its session stops the workers.
        else:
            lifecycle.abandon(live, Transcripts())
    print(f"Cancelled {live.run.name}. Report: {live.folder.report}")
