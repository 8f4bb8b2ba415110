"""Holds a step's work to its gates, and keeps each result for later briefs and the report.

A writer's work is the user's working tree. That of a worker in a copy is a snapshot.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from beeteam.engine import work_copies
from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.transaction import LiveRun
from beeteam.errors import CannotRun
from beeteam.names import SUITE
from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.results import SuiteRun
from beeteam.proof.verdict import Rerun
from beeteam.repo import tree
from beeteam.report.proof import SuiteResult
from beeteam.run.recipe import Gate
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import fenced

WORKING_TREE = ""  # in place of a snapshot


def require(
    live: LiveRun,
    gates: Mapping[str, Gate],
    snapshot: str,
    baseline: Callable[[SuiteRun], SuiteRun | None],
    rerun_before: Rerun | None,
) -> None:
    """Runs the gates on the snapshot, and raises WorkRejected for the first that fails.

    `baseline` gives the run that a run of the suite must lose nothing of, and `rerun_before` another such run.
    """
    for name, gate in gates.items():
        missing = [path for path in gate.files if not _exists(live, snapshot, path)]
        if missing:
            raise WorkRejected(f"The gate {name} needs these files, which do not exist: {', '.join(missing)}")
        if not gate.run:
            continue
        if name == SUITE:
            ran = run(live, gate, snapshot)
            result = judge(live, "The suite", gate, ran, baseline(ran), snapshot=snapshot, rerun_before=rerun_before)
        elif gate.junit:
            result = judge(live, f"The gate {name}", gate, run(live, gate, snapshot), None, snapshot=snapshot)
        else:
            result = suites.unjudged(run(live, gate, snapshot, names_tests=False))
            result.green = result.code == 0
            keep(live.folder, f"The gate {name}", result)
        if not result.green:
            raise WorkRejected(f"The gate {name} fails: {explained(result)}")


def require_in_copy(live: LiveRun, step: str, gates: Mapping[str, Gate]) -> None:
    """Does what `require` does, for the work in the step's copy. The gates run in a copy of the engine's own."""
    referee = Referee(live.folder, live.run, step)
    copy = live.run.steps[step].copy
    if not (copy and copy.path):
        raise WorkRejected("This step has no copy of the project, so its gates cannot pass.")

    def baseline() -> SuiteRun:
        return run(live, gates[SUITE], copy.snapshot)

    require(live, gates, work_copies.take(referee, step), lambda _: baseline(), baseline)


def _exists(live: LiveRun, snapshot: str, path: str) -> bool:
    if snapshot == WORKING_TREE:
        return (live.base / path).exists()
    snapshots = Referee(live.folder, live.run).snapshots
    wanted = f"{snapshots.prefix}{posixpath.normpath(path)}/"
    return any(f"{file}/".startswith(wanted) for file in snapshots.objects.files_of(snapshot))


def run(live: LiveRun, gate: Gate, snapshot: str = WORKING_TREE, *, names_tests: bool = True) -> SuiteRun:
    """Runs the gate's command with the run unlocked. One that cannot be run counts as failed."""
    referee = Referee(live.folder, live.run)

    def run_once() -> SuiteRun:
        if snapshot == WORKING_TREE:
            return _run_in_working_tree(referee, gate, live.base, names_tests=names_tests)
        with referee.copy_of(snapshot) as copy:
            return referee.run_gate(gate, copy, names_tests=names_tests)

    try:
        referee.require_approval(gate.run)
        with live.released():
            return suites.without_accident(run_once)
    except CannotRun as why:
        return SuiteRun(gate.run, min(NOT_STARTED), f"Not run. {why}")


def _run_in_working_tree(referee: Referee, gate: Gate, base: Path, *, names_tests: bool) -> SuiteRun:
    stamps = tree.stamps(base)
    ran = referee.run_gate(gate, None, names_tests=names_tests)
    if names_tests:
        suites.note_output(referee.folder, tree.changed(stamps, tree.stamps(base)))
    return ran


def judge(
    live: LiveRun,
    label: str,
    gate: Gate,
    ran: SuiteRun,
    before: SuiteRun | None,
    red: Collection[str] = (),
    notes: Sequence[str] = (),
    snapshot: str = WORKING_TREE,
    rerun_before: Rerun | None = None,
) -> SuiteResult:
    """Gives the verdict on a gate's run, and keeps it under the label."""
    result = suites.judge(before, ran, red, lambda: run(live, gate, snapshot), rerun_before)
    result.notes += notes
    keep(live.folder, label, result)
    return result


def explained(result: SuiteResult) -> str:
    """Says for a worker why the result is not green, with the output that shows it."""
    outcome = "hit its time limit" if result.code is None else f"exited with {result.code}"
    parts = [result.reason] if result.reason else []
    if result.failures and result.failures[-200:] not in result.output[-2500:]:  # The end may be about old failures.
        parts.append(fenced(result.failures[:1500]))
    parts += [f"`{result.command}` {outcome}. The end of its output:", fenced(result.output[-2500:])]
    return "\n".join(parts)


def kept(folder: RunFolder) -> dict[str, SuiteResult]:
    """Returns the results of the run's gates, by their labels."""
    stored = side_files.GATE_RESULTS.read(folder) or {}
    return {label: SuiteResult(**result) for label, result in stored.items()}


def keep(folder: RunFolder, label: str, result: SuiteResult) -> None:
    """Stores a result, in place of any earlier one with that label."""
    _save(folder, {**kept(folder), label: result})


def forget_verdicts(folder: RunFolder) -> None:
    """Drops the results that judged work which is about to change."""
    _save(folder, {label: result for label, result in kept(folder).items() if result.green is None})


def _save(folder: RunFolder, results: Mapping[str, SuiteResult]) -> None:
    side_files.GATE_RESULTS.write(folder, {label: result.model_dump() for label, result in results.items()})
