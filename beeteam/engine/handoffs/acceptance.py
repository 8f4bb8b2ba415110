"""Accepts a sound handoff, unless the engine's own tests of the work hold it back."""

from __future__ import annotations

from beeteam.engine import changes
from beeteam.engine.handoffs import assignments, findings, stored_handoffs
from beeteam.engine.handoffs.outcomes import Ignored, Reception, SentBack, Settled, Waiting, WorkRejected
from beeteam.engine.referee import consent
from beeteam.engine.supervision import messages
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import plan_approval, review_rounds
from beeteam.evidence.handoff import Handoff
from beeteam.guard import tokens
from beeteam.run.events.steps import Accepted, Failed
from beeteam.run.events.workers import Seen
from beeteam.run.events.writers import HeldBack
from beeteam.run.flow import repeats
from beeteam.store import side_files
from beeteam.text import one_line


def finish(live: LiveRun, step: str, handoff: Handoff) -> Reception:
    """Accepts the handoff, unless its work is held back in the working tree, by its copy's gates or by a linter."""
    for hold in (_hold_for_writers, _hold_for_gates_of_copy, _hold_for_linters):
        outcome = hold(live, step, handoff)
        if outcome is not None:
            return outcome
    _accept(live, step, handoff)
    return Settled("done")


def _hold_for_writers(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    if not live.run.has_writers:
        return None
    from beeteam.engine.writers import disputes, red_green, work  # Runs that only read do without these.

    worker = live.run.steps[step].worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    command = red_green.command_to_approve(live, step, handoff)
    if command:
        live.record(Seen(worker, {"parked": True}))
        live.ask(consent.question([command], live.run.session, step, worker))
        return Waiting()
    try:
        if disputes.is_dispute(live, step, handoff):
            disputes.take(live, step, handoff)
            return Waiting()
        if handoff.status == "blocked":  # Its dispute is about no test that it rests on.
            raise WorkRejected("`dispute` is only for a frozen test that this step must make pass.")
        work.examine(live, step, handoff)
    except WorkRejected as rejection:
        return _send_back(live, step, worker, rejection, work.retries(live, step))
    return _ignore_if_overtaken(live, step, worker)


def _hold_for_gates_of_copy(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    """The gates of a step in a copy judge what its worker has left there."""
    progress = live.run.steps[step]
    recipe = live.run.recipe
    named = {name: recipe.gates[name] for name in progress.step.gates if name in recipe.gates}
    due = {name: gate for name, gate in named.items() if not gate.review}
    if not (progress.step.copy and due):
        return None
    from beeteam.engine.referee import gates  # Most steps have none.

    worker = progress.worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    try:
        gates.require_in_copy(live, step, due)
    except WorkRejected as rejection:
        return _send_back(live, step, worker, rejection, min(gate.retries for gate in due.values()))
    return _ignore_if_overtaken(live, step, worker)


def _hold_for_linters(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    progress = live.run.steps[step]
    if not (progress.step.copy and live.run.recipe.proves_patches):
        return None
    from beeteam.engine.handoffs import polishing  # Runs that only read do without it.

    worker = progress.worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    try:
        polishing.polish(live, step)
    except WorkRejected as rejection:
        return _send_back(live, step, worker, rejection, polishing.MAX_RETURNS)
    return _ignore_if_overtaken(live, step, worker)


def _ignore_if_overtaken(live: LiveRun, step: str, worker: str) -> Ignored | None:
    """Returns Ignored if the step has ended, or got another worker, while a command ran."""
    progress = live.run.steps[step]
    if progress.settled or progress.worker != worker:
        return Ignored()
    return None


def _send_back(live: LiveRun, step: str, worker: str, rejection: WorkRejected, retries: int) -> Reception:
    """Sends the work back, or fails the step once its retries are used up."""
    ignored = _ignore_if_overtaken(live, step, worker)
    if ignored is not None:
        return ignored
    reason = str(rejection)
    if live.run.steps[step].objection_count >= retries:
        live.record(Failed(step, f"its work did not pass. {one_line(reason, 400)}"))
        return Settled("failed")
    live.record(HeldBack(step, reason))
    return SentBack("gate", [reason])


def _accept(live: LiveRun, step: str, handoff: Handoff) -> None:
    run = live.run
    progress = live.run.steps[step]
    stored_handoffs.ACCEPTED.of(step).write(live.folder, handoff)
    findings.remember(live.folder, progress.step.lane, handoff.findings)
    if handoff.tried and not progress.step.lane:  # A later round's handoff takes this one's place.
        earlier = side_files.TRIED_INPUTS.read(live.folder) or []
        side_files.TRIED_INPUTS.write(live.folder, [*earlier, *handoff.tried])
    changes.note_changes(live, accepting=step)
    accepted = Accepted(
        step,
        one_line(handoff.summary, 160),
        handoff.flags,
        cut_short=tokens.was_cut_short(str(live.folder.path), progress.worker),
        approves=handoff.verdict != "fixes_required" and not any(finding.must_fix for finding in handoff.findings),
        assignments=[assignment.model_dump() for assignment in handoff.assignments if assignments.takers(run, step)],
        findings=list(dict.fromkeys(finding.id for finding in handoff.findings)),
        verdict=handoff.verdict or "",
    )
    with live.at_once():
        made = side_files.CLAIMS.of(step).read(live.folder)
        if made:
            live.record(made)
        live.record(accepted._replace(stays=repeats.may_come_back(run, progress) or progress.step.claim))
        for message in handoff.messages[: messages.MAX_MESSAGES]:
            messages.post(live, step, message.to, message.text)
    if run.steps[step].step.judges:
        plan_approval.decide(live, run.steps[step].step.judges, bool(handoff.approved), handoff.summary)
    elif run.writes(step):
        changes.save_diff(live)
    elif run.review_gates(step):
        review_rounds.after_review(live)
