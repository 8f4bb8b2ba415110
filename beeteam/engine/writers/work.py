"""The engine's own tests of a worker's handoff, in a run that writes. What the worker claims plays no part."""

from __future__ import annotations

from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.referee import gates
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import baseline, frozen, proofs, red_green
from beeteam.evidence.handoff import Handoff
from beeteam.guard.commands import shell_writes
from beeteam.names import SUITE
from beeteam.run import schedule
from beeteam.run.events.steps import TreeChanged
from beeteam.run.events.writers import TookOver
from beeteam.run.recipe import Gate

_STRAY_RETURNS = 2


def examine(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Holds the step's work to its files, its tests and its gates. Raises WorkRejected at the first fault."""
    _reject_stray_writes(live, step)
    if not live.run.writes(step):  # A reader is never held by a writer's red tests.
        return
    if live.run.steps[step].step.proof == "red":
        _pass_gates(live, _gates_of(live, step, general=False))
        red_green.see_red(live, step, handoff)
        return
    frozen.reject_tampering(live)
    red_green.take_corrections(live)
    _pass_gates(live, _gates_of(live, step, general=False))
    # Until the last writer hands off, the project as a whole may well be broken through no fault of this one.
    if _is_last(live, step):
        _examine_whole_project(live, step)


def _reject_stray_writes(live: LiveRun, step: str) -> None:
    """Sends back a worker whose commands wrote files that are not its own. In the end they are only reported."""
    progress = live.run.steps[step]
    astray = shell_writes.outstanding(str(live.folder.shell(progress.worker)), str(live.base))
    if not astray:
        return
    if progress.objection_count < _STRAY_RETURNS:
        raise WorkRejected(shell_writes.advice(astray))
    live.record(TreeChanged(list(astray), [step]))


def _examine_whole_project(live: LiveRun, step: str) -> None:
    """Runs the new tests and the gates of all writers. If they fail, the step may edit its fellows' files too."""
    progress = live.run.steps[step]
    all_gates = _gates_of(live, step, general=True)
    general = {name: gate for name, gate in all_gates.items() if name not in progress.step.gates}
    if SUITE in general and general[SUITE].run in (proof.command for proof in proofs.by_step(live).values()):
        del general[SUITE]  # The new tests are run by the suite's own command, and once is enough.
    try:
        red_green.see_green(live)
        _pass_gates(live, general)
    except WorkRejected as reason:
        parent = progress.step.parent
        has_fellows = parent and len(live.run.children(parent)) > 1
        if progress.takes_over or not has_fellows:
            raise
        live.record(TookOver(step))
        advice = "Your fellow writers have finished, so you may now edit their files too."
        raise WorkRejected(f"{reason}\n{advice}") from None


def _gates_of(live: LiveRun, step: str, *, general: bool) -> dict[str, Gate]:
    """Returns the step's own gates, and with `general` also those that hold for all writers."""
    recipe = live.run.recipe
    spec = live.run.steps[step].step
    names = list(spec.gates)
    if general:
        names += recipe.general_gates
    if general and (spec.proof == "green" or live.run.test_command):
        names.append(SUITE)
    return {name: recipe.gates[name] for name in names if name in recipe.gates}


def _pass_gates(live: LiveRun, due: dict[str, Gate]) -> None:
    gates.require(live, due, gates.WORKING_TREE, lambda ran: red_green.must_hold(live, ran), baseline.second_run(live))


def _is_last(live: LiveRun, step: str) -> bool:
    """Says whether no other writer is at work or ready, and none of the step's fellows is still to come."""
    run = live.run
    parent = live.run.steps[step].step.parent
    for other, progress in run.steps.items():
        if other == step or progress.settled or not run.writes(other):
            continue
        is_fellow = parent and progress.step.parent == parent
        if is_fellow or schedule.step_state(run, other) in ("ready", "running"):
            return False
    return True


def retries(live: LiveRun, step: str) -> int:
    """Returns how often the step's work may be sent back."""
    all_gates = _gates_of(live, step, general=True).values()
    return min((gate.retries for gate in all_gates if not gate.review), default=Gate.retries)
