"""Takes a worker's reply: checks it, then stores it or sends it back."""

from __future__ import annotations

from beeteam.engine import assignments, faults, meter, subjects
from beeteam.engine.changes import note_changes
from beeteam.engine.live import LiveRun
from beeteam.evidence.block import Malformed
from beeteam.evidence.checks import check_citations, recheck_citations
from beeteam.evidence.handoff import Handoff, parse
from beeteam.run import fanout
from beeteam.text import one_line, printable

MAX_BOUNCES = 2
_MAX_REASONS = 20


def submit(live: LiveRun, step: str, reply: str, *, by_hand: bool = False) -> str:
    """Returns why the reply goes back to its author, or "" once the step is settled.

    A person may try as often as they like. A model that cannot produce the shape must not loop for ever.
    """
    progress = live.run.steps[step]
    subjects.follow_tip(live)
    if progress.settled or (progress.state == "waiting" and not by_hand):
        return ""
    if moved := subjects.moved_under(live, step):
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
        faults.blocked(live, step, handoff.summary)
        return ""
    problems = check_citations(handoff.findings, live.sources)
    if problems and progress.bounces < MAX_BOUNCES:
        store(live, f"drafts/{step}", handoff)
        live.record("bounced", step=step)
        return _going_back([*problems[:_MAX_REASONS], "Read the file again and copy the line, or drop the finding."])
    _accept(live, step, handoff)
    return ""


def _parse(live: LiveRun, step: str, reply: str) -> Handoff:
    handoff = parse(reply, live.run.steps[step].step.returns, live.run.known_flags)
    if handoff.status == "done" and (problems := assignments.problems(live.run, step, handoff)):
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
    of_the_tip = live.run.steps[step].commit == live.run.head
    if handoff.status == "done" and of_the_tip and not check_citations(handoff.findings, live.sources):
        if live.run.steps[step].state == "failed":
            live.record("revived", step=step)
        _accept(live, step, handoff)


def check_again(live: LiveRun) -> dict[str, Handoff]:
    """The accepted handoffs, with their citations looked up in the files as they are now."""
    sources, handoffs = live.sources, {}
    for step in live.run.steps:
        if live.run.handed_off(step):
            handoff = handoffs[step] = Handoff.model_validate(live.folder.load(f"handoffs/{step}"))
            if recheck_citations(handoff.findings, sources):
                store(live, f"handoffs/{step}", handoff)
    return handoffs


def give_up(live: LiveRun, step: str, reason: str) -> None:
    """A handoff that went back only for its citations is better than none. Its false ones stay marked."""
    progress = live.run.steps[step]
    draft = progress.bounces and progress.commit == live.run.head and live.folder.load(f"drafts/{step}")
    if draft:
        _accept(live, step, Handoff.model_validate(draft))
    else:
        live.record("failed", step=step, reason=reason)


def store(live: LiveRun, name: str, handoff: Handoff) -> None:
    live.folder.save(name, handoff.model_dump(exclude_unset=True, exclude_none=True))


def _accept(live: LiveRun, step: str, handoff: Handoff) -> None:
    store(live, f"handoffs/{step}", handoff)
    note_changes(live)
    run, worker = live.run, live.run.steps[step].worker
    messages = handoff.messages if run.steps[step].step.claim else []
    live.record(
        "accepted",
        step=step,
        summary=one_line(handoff.summary, 160),
        flags=handoff.flags,
        cut_short=meter.was_cut_short(str(live.folder.path), worker),
        approves=handoff.verdict != "fixes_required" and not any(finding.must_fix for finding in handoff.findings),
        assignments=[assignment.model_dump() for assignment in handoff.assignments if assignments.takers(run, step)],
        messages=[[to, f"From {worker}: {m.text}"] for m in messages for to in fanout.recipients(run, step, m.to)],
    )


def _going_back(reasons: list[str]) -> str:
    return printable("\n".join(["The handoff was not accepted.", *reasons, "Hand off the whole block again."]))
