"""Runs the project's suite on snapshots, and says whether it loses anything from one to another."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Collection, Mapping

from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import verdict
from beeteam.proof.edited_tests import Edit
from beeteam.proof.results import BROKEN, SuiteRun
from beeteam.proof.trials import MOST_ACCIDENTS
from beeteam.proof.verdict import Rerun
from beeteam.report.proof import SuiteResult
from beeteam.run.recipe import Gate
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

_FAILURES_SHOWN = 3


def run(referee: Referee, snapshot: str, *, command: str = "", attempt: int = 1) -> SuiteRun:
    """Returns the suite's run on the snapshot. `command` is a part of the suite, derived from the approved one."""
    suite = referee.settings.suite
    assert suite
    referee.require_approval(suite.run, "The suite")
    return run_approved(referee, dataclasses.replace(suite, run=command or suite.run), snapshot, attempt)


def run_approved(referee: Referee, gate: Gate, snapshot: str, attempt: int = 1) -> SuiteRun:
    """Returns the run of a gate's command in a clean copy of the snapshot. Each `attempt` is run once."""

    def run_once() -> SuiteRun:
        with referee.copy_of(snapshot) as copy:
            mark = referee.pool.mark(copy)
            ran = referee.run_gate(gate, copy)
            if snapshot == referee.start:
                note_output(referee.folder, referee.pool.written_since(mark))
        return ran

    key = ["suite", snapshot, gate.run, gate.timeout, gate.junit, attempt]
    return SuiteRun.load(referee.once(key, lambda: without_accident(run_once).dump()))


def without_accident(run_once: Rerun) -> SuiteRun:
    """Returns the first run that is not killed from outside. Raises CannotRun if a few in a row are."""
    for _ in range(MOST_ACCIDENTS):
        ran = run_once()
        if not ran.killed:
            return ran
    raise CannotRun(f"`{one_line(ran.command, 200)}` was killed {MOST_ACCIDENTS} times, as when memory runs out.")


def reruns(referee: Referee, snapshot: str, command: str = "") -> Rerun:
    """Returns a function that gives a further run of the suite at each call."""
    attempts = itertools.count(2)
    return lambda: run(referee, snapshot, command=command, attempt=next(attempts))


def note_output(folder: RunFolder, written: Collection[str]) -> None:
    """Remembers files that the suite wrote, such as its logs, which are no one's work."""
    if written:
        side_files.SUITE_OUTPUT.write(folder, sorted({*output_files(folder), *written}))


def output_files(folder: RunFolder) -> list[str]:
    """Returns the files that the suite is known to write."""
    return side_files.SUITE_OUTPUT.read(folder) or []


def judge(
    before: SuiteRun | None,
    ran: SuiteRun,
    red: Collection[str],
    rerun: Rerun,
    rerun_before: Rerun | None,
    edits: Mapping[str, Edit] | None = None,
    not_covered: Collection[str] = (),
) -> SuiteResult:
    """Gives the verdict on a run of the suite, in a copy or in the user's working tree alike."""
    judged = verdict.green(
        before, ran, red=red, edits=edits, not_covered=not_covered, rerun=rerun, rerun_before=rerun_before
    )
    result = unjudged(ran)
    result.green = judged.green
    result.reason = judged.reason
    result.flaky = judged.flaky
    result.lost = judged.lost
    result.not_covered = list(not_covered)
    result.removed = judged.removed
    result.summary = judged.summary
    result.caveats = judged.caveats
    result.notes = list(judged.notes)
    lost = [f"{test.name}\n{test.message}" for test in ran.tests if test.bad and test.name in judged.lost]
    result.failures = "\n\n".join(lost[:_FAILURES_SHOWN])
    return result


def unjudged(ran: SuiteRun) -> SuiteResult:
    """Returns what a report keeps of a run, with no verdict."""
    passed = len(ran.passing) + ran.unnamed_passes
    return SuiteResult(command=ran.command, code=ran.code, output=ran.output, failing=ran.failing, passed=passed)


def trouble(ran: SuiteRun) -> str | None:
    """Returns what the user should know of the suite before work begins, or None."""
    suite = f"The suite, `{one_line(ran.command, 200)}`,"
    if ran.code is None:
        return f"{suite} hit its time limit before any change. Raise gate_seconds in .bee/config.json."
    broken = [test.name for test in ran.tests if test.outcome == BROKEN]
    if broken:
        names = verdict.shortlist(broken)
        return f"{suite} cannot load {names}, before any change. Nothing is proved about the tests there."
    if ran.never_ran:
        return (
            f"{suite} fails before any change, and so never gets to `{one_line(ran.never_ran, 200)}`. "
            f"No work can pass until this is mended: {verdict.shortlist(ran.failing)}"
        )
    if ran.code and not ran.failing:
        last = one_line(ran.output.strip().rpartition("\n")[2], 200)
        return (
            f"{suite} exits with {ran.code} before any change, and names no failing test. "
            f"No work can pass until it exits with 0. It ends: {last}"
        )
    return None
