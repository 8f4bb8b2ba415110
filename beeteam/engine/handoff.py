"""Takes a worker's reply: checks it, then stores it or sends it back."""

from __future__ import annotations

from beeteam.engine import assignments, changes, plan_approval, recovery, review_rounds, review_tip
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.block import Malformed
from beeteam.evidence.checks import check_citations, recheck_citations
from beeteam.evidence.handoff import Handoff, parse
from beeteam.guard import tokens
from beeteam.run import fanout
from beeteam.text import one_line, printable

MAX_BOUNCES = 2
_MAX_REASONS = 20


def submit(live: LiveRun, step: str, reply: str, *, by_hand: bool = False) -> str:
    """Returns why the reply goes back to its author, or "" once the step is settled.

    A person may try as often as they like. A model that cannot produce the shape must not loop for ever.
    """
    progress = live.run.steps[step]
    review_tip.follow_tip(live)
    if progress.settled or (progress.state == "waiting" and not by_hand):
        return ""
    if moved := review_tip.moved_under(live, step):
        return _going_back([moved])
    try:
        handoff = _parse(live, step, reply)
    except Malformed as error:
        if by_hand:
            return _going_back([str(error)])
        if progress.malformed >= MAX_BOUNCES:
            give_up(live, step, f"its handoff was still malformed after two returns: {one_line(str(error), 200)}")
            return ""
        live.record("malformed", step=step)
        return _going_back([str(error)])
    if handoff.status == "blocked":
        recovery.blocked(live, step, handoff.summary)
        return ""
    if live.run.needs_plan(step):
        plan_approval.take(live, step, handoff.plan)
        return ""
    problems = check_citations(handoff.findings, live.sources)
    if problems and progress.bounces < MAX_BOUNCES:
        store(live, f"drafts/{step}", handoff)
        live.record("bounced", step=step)
        return _going_back([*problems[:_MAX_REASONS], "Read the file again and copy the line, or drop the finding."])
    return _finish(live, step, handoff)


def _finish(live: LiveRun, step: str, handoff: Handoff) -> str:
    """Accepts a sound handoff, unless the engine's own checks of the work hold it back."""
    progress, worker = live.run.steps[step], live.run.steps[step].worker
    if live.run.has_writers:
        from beeteam.engine import consent
        from beeteam.engine.writers import (
            red_green,
            work,  # Runs that only read do without these.
        )

        store(live, f"held/{step}", handoff)
        if command := red_green.command_to_approve(live, step, handoff):
            live.record("seen", worker=worker, facts={"parked": True})
            live.ask(consent.question([command], step, worker))
            return ""
        reason = work.objection(live, step, handoff)
        if progress.settled or progress.worker != worker:  # while a command ran
            return ""
        if reason and progress.holds >= work.retries(live, step):
            live.record("failed", step=step, reason=f"its work did not pass. {one_line(reason, 400)}")
            return ""
        if reason:
            live.record("held_back", step=step, reason=reason)
            return _going_back([reason])
    _accept(live, step, handoff)
    return ""


def try_again(live: LiveRun, step: str) -> str:
    """Checks the work again, for the handoff that was held back."""
    return _finish(live, step, Handoff.model_validate(live.folder.load(f"held/{step}")))


def _parse(live: LiveRun, step: str, reply: str) -> Handoff:
    spec, planning = live.run.steps[step].step, live.run.needs_plan(step)
    handoff = parse(reply, [] if planning else spec.returns, live.run.known_flags)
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
    for item in (item for finding in handoff.findings for item in finding.citations):
        # A pull request's head need not be checked out, and its reviewers may leave out `rev`.
        if live.run.head and not item.rev and live.sources.look_up(item.path or "", item.line, item.quote).problem:
            item.rev = live.run.head
    return handoff


def recover(live: LiveRun, step: str, reply: str) -> None:
    """Accepts a handoff that no hook stored, if it is flawless. Its author is not there to mend it."""
    try:
        handoff = _parse(live, step, reply)
    except Malformed:
        return
    if live.run.needs_plan(step) or handoff.plan or live.run.steps[step].held:
        return
    of_the_tip = live.run.steps[step].commit == live.run.head
    if handoff.status == "done" and of_the_tip and not check_citations(handoff.findings, live.sources):
        if live.run.steps[step].state == "failed":
            live.record("revived", step=step)
        _finish(live, step, handoff)


def check_again(live: LiveRun) -> dict[str, Handoff]:
    """The accepted handoffs, with their citations looked up in the files as they are now."""
    sources, handoffs = live.sources, {}
    overwritten = {step for step in live.run.steps if _overwritten(live, step)}
    changed = set(changes.since_start(live) if overwritten else ())
    for step in live.run.steps:
        if live.run.handed_off(step):
            handoff = handoffs[step] = Handoff.model_validate(live.folder.load(f"handoffs/{step}"))
            if step in overwritten:
                # Findings about code that a later step has since changed describe what is no longer there.
                handoff.findings = [
                    f for f in handoff.findings if f.citations and changed.isdisjoint(i.path for i in f.citations)
                ]
            elif recheck_citations(handoff.findings, sources):
                store(live, f"handoffs/{step}", handoff)
    return handoffs


def _overwritten(live: LiveRun, step: str) -> bool:
    run = live.run
    return any(run.writes(later) and run.handed_off(later) and step in run.ancestors(later) for later in run.steps)


def give_up(live: LiveRun, step: str, reason: str) -> None:
    """A handoff that went back only for its citations is better than none. Its false ones stay marked."""
    progress = live.run.steps[step]
    draft = progress.bounces and progress.commit == live.run.head and live.folder.load(f"drafts/{step}")
    if draft:
        _finish(live, step, Handoff.model_validate(draft))
    if not progress.settled:
        live.record("failed", step=step, reason=reason)


def store(live: LiveRun, name: str, handoff: Handoff) -> None:
    stored = handoff.model_dump(exclude_unset=True, exclude_none=True)
    for item in (item for finding in stored.get("findings", []) for item in finding.get("evidence", [])):
        if not item.get("problem"):  # In a later brief, an empty one would look like a check that passed.
            item.pop("problem", None)
    live.folder.save(name, stored)


def _accept(live: LiveRun, step: str, handoff: Handoff) -> None:
    store(live, f"handoffs/{step}", handoff)
    changes.note_changes(live, accepting=step)
    run, worker = live.run, live.run.steps[step].worker
    messages = handoff.messages if run.steps[step].step.claim else []
    live.record(
        "accepted",
        step=step,
        summary=one_line(handoff.summary, 160),
        flags=handoff.flags,
        cut_short=tokens.was_cut_short(str(live.folder.path), worker),
        approves=handoff.verdict != "fixes_required" and not any(finding.must_fix for finding in handoff.findings),
        assignments=[assignment.model_dump() for assignment in handoff.assignments if assignments.takers(run, step)],
        messages=[[to, f"From {worker}: {m.text}"] for m in messages for to in fanout.recipients(run, step, m.to)],
    )
    if run.steps[step].step.judges:
        plan_approval.decide(live, run.steps[step].step.judges, bool(handoff.approved), handoff.summary)
    elif run.writes(step):
        changes.save_diff(live)
    elif run.review_gates(step):
        review_rounds.after_review(live)


def _going_back(reasons: list[str]) -> str:
    return printable("\n".join(["The handoff was not accepted.", *reasons, "Hand off the whole block again."]))
