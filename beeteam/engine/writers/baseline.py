"""How the suite ran in the user's working tree before any writer changed it."""

from __future__ import annotations

import dataclasses
import functools

from beeteam.engine.referee import gates, suites
from beeteam.engine.transaction import LiveRun
from beeteam.names import BASELINE, SUITE
from beeteam.proof import verdict
from beeteam.proof.results import SuiteRun
from beeteam.run import schedule
from beeteam.run.events.user import Say
from beeteam.run.state import Run
from beeteam.store import upgrade
from beeteam.store.side_files import SideFile

_FIRST_RUN = SideFile("baseline", SuiteRun.load, SuiteRun.dump)
_SECOND_RUN = SideFile("baseline-again", SuiteRun.load, SuiteRun.dump)


def take(live: LiveRun) -> None:
    """Before anything is written, learns which tests pass, and tells the user of a suite that can prove little."""
    suite = live.run.recipe.gates.get(SUITE)
    if not (suite and suite.run and _first_writer_is_due(live.run)) or BASELINE in gates.kept(live.folder):
        return
    ran = gates.run(live, suite)
    if verdict.needs_a_second_run(ran):  # The working tree will not be as it is now again.
        again = gates.run(live, suite)
        _SECOND_RUN.write(live.folder, dataclasses.replace(again, unnamed_passes=0))
        ran = verdict.steadied(ran, again)
    _FIRST_RUN.write(live.folder, ran)
    problem = suites.trouble(ran)
    result = suites.unjudged(ran)
    if problem:
        result.notes.append(problem)
        live.record(Say(problem))
    gates.keep(live.folder, BASELINE, result)


def _first_writer_is_due(run: Run) -> bool:
    writers = [name for name, progress in run.steps.items() if run.writes(name) and not progress.step.copy]
    if not writers or any(run.steps[step].state not in ("waiting", "skipped") for step in writers):
        return False
    due = schedule.due(run)
    if not run.session.id:
        return bool(due)
    # A client shows nothing until its command has answered, so there the suite waits until a writer is due.
    return any(step in writers for step in due)


def second_run(live: LiveRun) -> verdict.Rerun | None:
    """Returns a function that gives the names in the suite's second run before any change, if it needed one."""
    if _SECOND_RUN.read(live.folder) is None:
        return None
    return functools.partial(_SECOND_RUN.require, live.folder)


def stored(live: LiveRun, later: SuiteRun) -> SuiteRun | None:
    """Returns how the suite ran before any change, to compare `later` with."""
    first_run = _FIRST_RUN.read(live.folder)
    if first_run is not None:
        return first_run
    old = upgrade.baseline(live.folder)
    if old is None:
        return None
    known = [test for test in later.tests if test.bad and old.names(test.word or test.file)]
    return SuiteRun(old.command, old.code, old.output, tests=known)
