"""Accepts a sound handoff, unless the engine's own checks of the work hold it back."""

from __future__ import annotations

from beeteam.engine import changes
from beeteam.engine.handoffs import assignments, findings, stored_handoffs
from beeteam.engine.handoffs.outcomes import Ignored, Reception, SentBack, Settled, Waiting
from beeteam.engine.referee import consent
from beeteam.engine.supervision import messages
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import plan_approval, review_rounds
from beeteam.evidence.handoff import Handoff
from beeteam.guard import tokens
from beeteam.run import repeats
from beeteam.run.events.steps import Accepted, Failed
from beeteam.run.events.workers import Seen
from beeteam.run.events.writers import HeldBack
from beeteam.store import side_files
from beeteam.text import one_line


def finish(live: LiveRun, step: str, handoff: Handoff) -> Reception:
    if live.run.has_writers and (outcome := _held_back(live, step, handoff)) is not None:
        return outcome
    if (outcome := _held_by_gates_of_copy(live, step, handoff)) is not None:
        return outcome
    if (outcome := _held_by_linters(live, step, handoff)) is not None:
        return outcome
    _accept(live, step, handoff)
    return Settled("done")


def _held_back(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    from beeteam.engine.writers import disputes, red_green, work  # Runs that only read do without these.

    worker = live.run.steps[step].worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    if command := red_green.command_to_approve(live, step, handoff):
        live.record(Seen(worker, {"parked": True}))
        live.ask(consent.question([command], live.run.session, step, worker))
        return Waiting()
    if disputes.is_dispute(live, step, handoff):
        if not (reason := disputes.take(live, step, handoff)):
            return Waiting()
    elif handoff.status == "blocked":  # Its dispute is about no test that it rests on.
        reason = "`dispute` is only for a frozen test that this step must make pass."
    else:
        reason = work.objection(live, step, handoff)
    return _hold(live, step, worker, reason, work.retries(live, step))


def _held_by_gates_of_copy(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    """The gates of a step in a copy judge what its worker has left there."""
    progress, recipe = live.run.steps[step], live.run.recipe
    named = {name: recipe.gates[name] for name in progress.step.gates if name in recipe.gates}
    held_by = {name: gate for name, gate in named.items() if not gate.review}
    if not (progress.step.copy and held_by):
        return None
    from beeteam.engine.referee import gates  # Most steps have none.

    worker = progress.worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    reason = gates.failure_in_copy(live, step, held_by)
    return _hold(live, step, worker, reason, min(gate.retries for gate in held_by.values()))


def _held_by_linters(live: LiveRun, step: str, handoff: Handoff) -> Reception | None:
    progress = live.run.steps[step]
    if not (progress.step.copy and live.run.recipe.proves_patches):
        return None
    from beeteam.engine.handoffs import polishing  # Runs that only read do without it.

    worker = progress.worker
    stored_handoffs.HELD_BACK.of(step).write(live.folder, handoff)
    return _hold(live, step, worker, polishing.polish(live, step), polishing.MAX_RETURNS)


def _hold(live: LiveRun, step: str, worker: str, reason: str, retries: int) -> Reception | None:
    """Sends the work back for the reason, if there is one, or fails the step once its retries are used up."""
    progress = live.run.steps[step]
    if progress.settled or progress.worker != worker:  # while a command ran
        return Ignored()
    if not reason:
        return None
    if progress.objection_count >= retries:
        live.record(Failed(step, f"its work did not pass. {one_line(reason, 400)}"))
        return Settled("failed")
    live.record(HeldBack(step, reason))
    return SentBack("gate", [reason])


def _accept(live: LiveRun, step: str, handoff: Handoff) -> None:
    run, progress = live.run, live.run.steps[step]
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
        assignments=[one.model_dump() for one in handoff.assignments if assignments.takers(run, step)],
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
