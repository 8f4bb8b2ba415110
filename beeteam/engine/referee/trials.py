"""Runs a check on one state of the project, each time in a clean copy, and stores the result."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Generator
from contextlib import closing

from beeteam.engine.referee import overlays
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof.results import SuiteRun
from beeteam.proof.trials import Goal, Trial, try_out
from beeteam.run import stored
from beeteam.run.checks import Check
from beeteam.run.claims import Claim


class _Accident(Exception):
    """Carries a trial past the store, since it says nothing about the code."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial


def trial(referee: Referee, claim: Claim, snapshot: str, goal: Goal | None = None) -> Trial:
    """Returns how the check does on that state of the project, with the check's own files laid over it."""
    state = overlays.with_check(referee, snapshot, claim)
    check = claim.as_check()

    def work() -> object:
        tried = unstored(referee, check, state, goal)
        if tried.outcome == "killed":
            raise _Accident(tried)
        return stored.dump(tried)

    goal_fields = dataclasses.asdict(goal) if goal else None
    key: list[object] = ["trial", state, dataclasses.asdict(check), goal_fields]
    try:
        return stored.load(Trial, referee.once(key, work))
    except _Accident as accident:
        return accident.trial
    except CannotRun as why:
        return Trial("not run", str(why))


def unstored(referee: Referee, check: Check, state: str, goal: Goal | None, deadline: float = math.inf) -> Trial:
    """Tries the check afresh, until `deadline`, a time of `time.monotonic`. Raises CannotRun."""
    with closing(_clean_runs(referee, check, state, deadline)) as runs:
        return try_out(check, runs, goal)


def was_cold_start(referee: Referee, claim: Claim, snapshot: str, failed: Trial) -> bool:
    """Says whether a check that was too slow is quick on the same code, now that other runs have warmed the caches."""
    if not claim.timeout or failed.code is not None:
        return False
    return trial(referee, claim, snapshot, Goal(failed.runs)).outcome == "passes"


def _clean_runs(referee: Referee, check: Check, state: str, deadline: float) -> Generator[SuiteRun, None, None]:
    """Runs the check again and again, each time in a copy that has nothing of the run before."""
    referee.require_permission(check.command)
    limit = check.timeout or referee.settings.check_seconds
    while True:
        with referee.copy_of(state) as copy:
            mark = referee.pool.mark(copy)
            is_clean = True
            while is_clean:
                seconds = min(limit, deadline - time.monotonic())
                if seconds <= 0:
                    return
                ran = referee.carry_out(referee.order(check.command, copy, timeout=seconds, expect=check.expect))
                if ran.code is None and seconds < limit:  # The deadline ended it, and not its own limit.
                    return
                yield ran
                is_clean = referee.pool.restore(mark)
