"""The engine's own checks of a worker's handoff, in a run that writes. What the worker claims plays no part."""

from __future__ import annotations

from beeteam.engine.referee import gates
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import baseline, frozen, proofs, red_green
from beeteam.evidence.handoff import Handoff
from beeteam.guard import shell_writes
from beeteam.names import SUITE
from beeteam.run import schedule
from beeteam.run.events.steps import TreeChanged
from beeteam.run.events.writers import TookOver
from beeteam.run.recipe import Gate

_STRAY_RETURNS = 2


def objection(live: LiveRun, step: str, handoff: Handoff) -> str:
    run, progress = live.run, live.run.steps[step]
    if astray := shell_writes.outstanding(str(live.folder.shell(progress.worker)), str(live.base)):
        if progress.objection_count < _STRAY_RETURNS:
            return shell_writes.advice(astray)
        live.record(TreeChanged(list(astray), [step]))
    if not run.writes(step):  # A reader is never held by a writer's red tests.
        return ""
    if progress.step.proof == "red":
        return _gate_failure(live, _gates_of(live, step, general=False)) or red_green.see_red(live, step, handoff)
    if reason := frozen.tampering(live) or red_green.take_corrections(live):
        return reason
    if reason := _gate_failure(live, _gates_of(live, step, general=False)):
        return reason
    # Until the last writer hands off, the project as a whole may well be broken through no fault of this one.
    if not _is_last(live, step):
        return ""
    general = {n: gate for n, gate in _gates_of(live, step, general=True).items() if n not in progress.step.gates}
    if SUITE in general and general[SUITE].run in (proof.command for proof in proofs.by_step(live).values()):
        del general[SUITE]  # The new tests are run by the suite's own command, and once is enough.
    reason = red_green.see_green(live) or _gate_failure(live, general)
    if reason and not progress.takes_over and len(run.children(progress.step.parent)) > 1 and progress.step.parent:
        live.record(TookOver(step))
        return f"{reason}\nYour fellow writers have finished, so you may now edit their files too."
    return reason


def _gates_of(live: LiveRun, step: str, *, general: bool) -> dict[str, Gate]:
    """The step's own gates, and with `general` also those that hold for all writers."""
    recipe, spec = live.run.recipe, live.run.steps[step].step
    names = list(spec.gates)
    if general:
        names += recipe.general_gates
    if general and (spec.proof == "green" or live.run.test_command):
        names.append(SUITE)
    return {name: recipe.gates[name] for name in names if name in recipe.gates}


def _gate_failure(live: LiveRun, held_by: dict[str, Gate]) -> str:
    return gates.failure(
        live, held_by, gates.WORKING_TREE, lambda ran: red_green.must_hold(live, ran), baseline.second_run(live)
    )


def _is_last(live: LiveRun, step: str) -> bool:
    run, parent = live.run, live.run.steps[step].step.parent
    others = (other for other, progress in run.steps.items() if other != step and not progress.settled)
    at_hand = (
        other
        for other in others
        if schedule.step_state(run, other) in ("ready", "running")
        or (parent and run.steps[other].step.parent == parent)
    )
    return not any(map(run.writes, at_hand))


def retries(live: LiveRun, step: str) -> int:
    held_by = _gates_of(live, step, general=True).values()
    return min((gate.retries for gate in held_by if not gate.review), default=Gate.retries)
