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
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Handoff, parse
from beeteam.evidence.merge import carry_over
from beeteam.evidence.verifying import verify_citations
from beeteam.run.events.steps import CitationsRefused, Revived, ShapeRefused
from beeteam.store import side_files
from beeteam.text import one_line

MAX_RETRIES = 2
_MAX_REASONS = 20


def submit(live: LiveRun, step: str, reply: str, *, by_hand: bool = False) -> Reception:
    """Takes the reply as the step's handoff, and returns what became of it."""
    progress = live.run.steps[step]
    review_tip.follow_tip(live)
    if progress.settled or (progress.state == "waiting" and not by_hand):
        return Ignored()
    if review_tip.has_moved_under(live, step):
        return SentBack("tip", [review_tip.tell_of_move(live, step)])
    if messages.must_read_first(live, step):
        return SentBack("messages", [messages.read(live, step, at_handoff=True), "Act on that first."])
    try:
        handoff = _parse(live, step, reply)
        problems = _look_up(live, step, handoff)
    except Malformed as error:
        return _refuse_shape(live, step, error, by_hand=by_hand)
    if handoff.status == "blocked" and not (handoff.dispute.strip() and live.run.test_command):
        recovery.blocked(live, step, handoff.summary)
        if progress.settled:
            return Settled(progress.state)
        return Waiting()
    if live.run.needs_plan(step):
        plan_approval.take(live, step, handoff.plan)
        return Waiting()
    if problems and progress.retries["citations"] < MAX_RETRIES:
        stored_handoffs.DRAFT.of(step).write(live.folder, handoff)
        live.record(CitationsRefused(step))
        advice = "Read the file again and copy the line, or drop the finding."
        return SentBack("citations", [*problems[:_MAX_REASONS], advice])
    return finish(live, step, handoff)


def _refuse_shape(live: LiveRun, step: str, error: Malformed, *, by_hand: bool) -> Reception:
    """A person may try as often as they like. A model that cannot produce the shape must not loop for ever."""
    progress = live.run.steps[step]
    if not by_hand:
        if progress.retries["malformed"] >= MAX_RETRIES:
            reason = f"its handoff was still malformed after two returns: {one_line(str(error), 200)}"
            recovery.give_up(live, step, reason)
            return Settled(progress.state)
        live.record(ShapeRefused(step))
    return SentBack("malformed", [str(error)])


def try_again(live: LiveRun, step: str) -> Reception:
    """Examines the work again, for the handoff that was held back."""
    return finish(live, step, stored_handoffs.HELD_BACK.of(step).require(live.folder))


def _parse(live: LiveRun, step: str, reply: str) -> Handoff:
    """Returns the handoff in the reply. Raises Malformed if it lacks what this step must give."""
    spec = live.run.steps[step].step
    is_planning = live.run.needs_plan(step)
    is_answer = sweep_answers.is_answer(live, step)
    required = [] if is_planning or is_answer else spec.returns
    handoff = parse(reply, required, live.run.known_flags)
    if is_answer:
        handoff = sweep_answers.with_earlier(live, step, handoff)
    if handoff.status != "done":
        return handoff
    if is_planning and not handoff.plan.strip():
        raise Malformed(
            "plan: this step needs an approved plan first. Give it as text in `plan`, and write nothing yet."
        )
    if spec.judges and handoff.approved is None:
        if handoff.verdict is None:
            raise Malformed("approved: give true or false")
        handoff.approved = handoff.verdict == "no_fixes_needed"
    if not is_planning:
        problems = assignments.problems(live.run, step, handoff)
        if problems:
            raise Malformed("\n".join(problems))
    return handoff


def _look_up(live: LiveRun, step: str, handoff: Handoff) -> list[str]:
    """Looks up the citations, gives the findings their ids, and takes the claims from the worker's copy.

    Returns what is wrong with the citations. Raises Malformed for an unknown id, or a check that cannot be run.
    """
    if live.run.head and not live.run.recipe.needs_snapshots:
        _cite_reviewed_commit(live, handoff)
    problems = verify_citations(handoff.findings, sources_for(live.folder, live.run, step))
    _join_with_earlier_findings(live, step, handoff)
    if handoff.status == "done":
        inclusion.note(live, step, handoff)
        made = claims.of_handoff(live, step, handoff)
        inclusion.refuse_emptied_patch(live, step, made)
        inclusion.refuse_paths_of_copy(live, step, made)
        side_files.CLAIMS.of(step).write(live.folder, made)
    return problems


def _cite_reviewed_commit(live: LiveRun, handoff: Handoff) -> None:
    """Points each citation that the working tree lacks at the reviewed commit, which need not be checked out."""
    tree = Sources(live.base)
    for finding in handoff.findings:
        for citation in finding.citations:
            if not citation.rev and tree.look_up(citation.path or "", citation.line, citation.quote).problem:
                citation.rev = live.run.head


def _join_with_earlier_findings(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Carries over the earlier findings that the handoff names, and gives its new ones ids of their own."""
    lane = live.run.steps[step].step.lane
    earlier = findings.so_far(live.folder, live.run, lane)
    # A gap that another step's own check shows goes by that step's name, which is no finding's id.
    open_gaps = {claim.step for claim in live.run.lane_claims(lane) if not claim.finding and claim.step != step}
    all_declined = handoff.declined
    handoff.declined = [gap for gap in all_declined if gap.id not in open_gaps]
    carry_over(handoff, earlier)
    handoff.declined = all_declined
    if sweep_answers.is_answer(live, step):
        sweep_answers.keep_findings(live, step, handoff, earlier)
    if not lane:
        return
    # Another bug's challenger may cite the very same line, and so may this bug's in an earlier round.
    new = [finding for finding in handoff.findings if finding.id not in earlier]
    for finding in new:
        ids = (f"{finding.id}{number or ''}-{lane}" for number in itertools.count())
        finding.id = next(id for id in ids if id not in earlier)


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
