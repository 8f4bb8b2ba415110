"""Runs a check on one state of the project, as often as it takes to trust the result."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing

from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import checks
from beeteam.proof.checks import Trial
from beeteam.proof.results import SuiteRun
from beeteam.run.claims import Claim


def trial(referee: Referee, claim: Claim, snapshot: str) -> Trial:
    """Returns how the check does on that state of the project, with the check's own files laid over it."""
    state = referee.snapshots.overlay(snapshot, claim.source, claim.files) if claim.files else snapshot

    def run() -> Trial:
        runs = []
        with closing(clean_runs(referee, claim, state)) as repeats:
            for ran in repeats:
                runs.append(ran)
                if checks.is_settled(runs):
                    break
        return checks.trial_of(runs)

    try:
        return Trial(*referee.once(["check", state, claim.command, claim.expect], run))
    except CannotRun as why:
        return Trial("not run", str(why))


def clean_runs(referee: Referee, claim: Claim, state: str) -> Generator[SuiteRun, None, None]:
    """Runs the check again and again, each time in a copy that has nothing of the run before."""
    referee.require_permission(claim.command)
    while True:
        with referee.copy_of(state) as copy:
            mark = referee.pool.mark(copy)
            order = referee.order(claim.command, copy, expect=claim.expect, names_tests=False)
            yield referee.carry_out(order)
            while referee.pool.restore(mark):
                yield referee.carry_out(order)
