"""Gives a free task to a peer that has finished its own, and knows the project by now."""

from __future__ import annotations

from beeteam.engine.supervision import budget
from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.events.teamwork import Continued
from beeteam.run.events.workers import Mailed
from beeteam.run.flow import fanout


def continue_peers(live: LiveRun) -> None:
    """Starts each due step that such a peer can take. The other steps get new workers."""
    run = live.run
    if run.paused:
        return
    for step in schedule.due(run):
        peer = fanout.free_peer(run, run.steps[step])
        if peer is None:
            continue
        from beeteam.engine.handoffs.brief import write_next_task  # Jinja is slow to load

        tokens, cache_reads = budget.measure(live.folder, run).steps[peer.step]
        live.record(Continued(step, peer.name, tokens, cache_reads))
        live.record(Mailed(peer.name, write_next_task(live.folder, run, step)))
