"""Takes a worker's reply: checks it, then stores it or sends it back."""

from __future__ import annotations

import itertools

from beeteam.engine import review_tip
from beeteam.engine.handoffs import assignments, claims, findings, inclusion, stored_handoffs, sweep_answers
from beeteam.engine.handoffs.acceptance import finish
from beeteam.engine.handoffs.outcomes import Ignored, Reception, SentBack, Settled, Waiting
from beeteam.engine.handoffs.sources import sources_for
from beeteam.engine.supervision import messages, recovery
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import plan_approval
from beeteam.evidence.block import Malformed
from beeteam.evidence.checks import check_citations
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Handoff, parse
from beeteam.evidence.merge import carry_over
from beeteam.run.events.steps import CitationsRefused, Revived, ShapeRefused
from beeteam.store import side_files
from beeteam.text import one_line

MAX_RETRIES = 2
_MAX_REASONS = 20


def submit(live: LiveRun, step: str, reply: str, *, by_hand: bool = False) -> Reception:
    """A person may try as often as they like. A model that cannot produce the shape must not loop for ever."""
    progress = live.run.steps[step]
    review_tip.follow_tip(live)
    if progress.settled or (progress.state == "waiting" and not by_hand):
        return Ignored()
    if moved := review_tip.moved_under(live, step):
        return SentBack("tip", [moved])
    if messages.hold_handoff(live, step):
        return SentBack("messages", [messages.read(live, step, at_handoff=True), "Act on that first."])
    try:
        handoff = _parse(live, step, reply)
        problems = _look_up(live, step, handoff)
    except Malformed as error:
        if not by_hand and progress.retries["malformed"] >= MAX_RETRIES:
            reason = f"its handoff was still malformed after two returns: {one_line(str(error), 200)}"
            recovery.give_up(live, step, reason)
            return Settled(progress.state)
        if not by_hand:
            live.record(ShapeRefused(step))
        return SentBack("malformed", [str(error)])
    if handoff.status == "blocked" and not (handoff.dispute.strip() and live.run.test_command):
        recovery.blocked(live, step, handoff.summary)
        return Settled(progress.state) if progress.settled else Waiting()
    if live.run.needs_plan(step):
        plan_approval.take(live, step, handoff.plan)
        return Waiting()
    if problems and progress.retries["citations"] < MAX_RETRIES:
        stored_handoffs.DRAFT.of(step).write(live.folder, handoff)
        live.record(CitationsRefused(step))
        advice = "Read the file again and copy the line, or drop the finding."
        return SentBack("citations", [*problems[:_MAX_REASONS], advice])
    return finish(live, step, handoff)


def try_again(live: LiveRun, step: str) -> Reception:
    """Checks the work again, for the handoff that was held back."""
    return finish(live, step, stored_handoffs.HELD_BACK.of(step).require(live.folder))


def _parse(live: LiveRun, step: str, reply: str) -> Handoff:
    spec, planning = live.run.steps[step].step, live.run.needs_plan(step)
    is_answer = sweep_answers.is_answer(live, step)
    handoff = parse(reply, [] if planning or is_answer else spec.returns, live.run.known_flags)
    if is_answer:
        handoff = sweep_answers.with_earlier(live, step, handoff)
    if handoff.status == "done" and planning and not handoff.plan.strip():
        raise Malformed(
            "plan: this step needs an approved plan first. Give it as text in `plan`, and write nothing yet."
        )
    if handoff.status == "done" and spec.judges and handoff.approved is None:
        if handoff.verdict is None:
            raise Malformed("approved: give true or false")
        handoff.approved = handoff.verdict == "no_fixes_needed"
    if handoff.status == "done" and not planning and (problems := assignments.problems(live.run, step, handoff)):
        raise Malformed("\n".join(problems))
    return handoff


def _look_up(live: LiveRun, step: str, handoff: Handoff) -> list[str]:
    """Checks the citations, gives the findings their ids, and takes the claims from the worker's copy.

    Returns what is wrong with the citations. Raises Malformed for an unknown id, or a check that cannot be run.
    """
    lane = live.run.steps[step].step.lane
    if live.run.head and not live.run.recipe.needs_snapshots:  # The reviewed commit need not be checked out.
        tree = Sources(live.base)
        for item in (item for finding in handoff.findings for item in finding.citations):
            if not item.rev and tree.look_up(item.path or "", item.line, item.quote).problem:
                item.rev = live.run.head
    problems = check_citations(handoff.findings, sources_for(live.folder, live.run, step))
    open_gaps = {claim.step for claim in live.run.lane_claims(lane) if not claim.finding and claim.step != step}
    declined, handoff.declined = handoff.declined, [one for one in handoff.declined if one.id not in open_gaps]
    carry_over(handoff, earlier := findings.so_far(live.folder, live.run, lane))
    handoff.declined = declined
    if sweep_answers.is_answer(live, step):
        sweep_answers.keep_findings(live, step, handoff, earlier)
    # Another bug's challenger may cite the very same line, and so may this bug's in an earlier round.
    for finding in [finding for finding in handoff.findings if lane and finding.id not in earlier]:
        ids = (f"{finding.id}{number or ''}-{lane}" for number in itertools.count())
        finding.id = next(one for one in ids if one not in earlier)
    if handoff.status == "done":
        inclusion.note(live, step, handoff)
        made = claims.of_handoff(live, step, handoff)
        inclusion.refuse_emptied_patch(live, step, made)
        side_files.CLAIMS.of(step).write(live.folder, made)
    return problems


def recover(live: LiveRun, step: str, reply: str) -> None:
    """Accepts a handoff that no hook stored, if it is flawless. Its author is not there to mend it."""
    try:
        handoff = _parse(live, step, reply)
        problems = _look_up(live, step, handoff)
    except Malformed:
        return
    if live.run.needs_plan(step) or handoff.plan or live.run.steps[step].objection:
        return
    of_the_tip = live.run.steps[step].commit == live.run.head
    if handoff.status == "done" and of_the_tip and not problems:
        if live.run.steps[step].state == "failed":
            live.record(Revived(step))
        finish(live, step, handoff)
