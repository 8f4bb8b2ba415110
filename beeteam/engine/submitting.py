"""Takes a worker's reply: checks it, then stores it or sends it back."""

from __future__ import annotations

from beeteam.engine import faults, meter
from beeteam.engine.changes import note_changes
from beeteam.engine.live import LiveRun
from beeteam.evidence.block import Malformed
from beeteam.evidence.checks import check_citations, recheck_citations
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Handoff, parse
from beeteam.text import one_line, printable

MAX_BOUNCES = 2
_MAX_REASONS = 20


def submit(live: LiveRun, step: str, reply: str, *, by_hand: bool = False) -> str:
    """Returns why the reply goes back to its author, or "" once the step is settled.

    A person may try as often as they like. A model that cannot produce the shape must not loop for ever.
    """
    progress = live.run.steps[step]
    try:
        handoff = parse(reply, progress.step.returns, live.run.known_flags)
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
    problems = check_citations(handoff.findings, Sources(live.root))
    if problems and progress.bounces < MAX_BOUNCES:
        store(live, f"drafts/{step}", handoff)
        live.record("bounced", step=step)
        return _going_back([*problems[:_MAX_REASONS], "Read the file again and copy the line, or drop the finding."])
    _accept(live, step, handoff)
    return ""


def recover(live: LiveRun, step: str, reply: str) -> None:
    """Accepts a handoff that no hook stored, if it is flawless. Its author is not there to mend it."""
    try:
        handoff = parse(reply, live.run.steps[step].step.returns, live.run.known_flags)
    except Malformed:
        return
    if handoff.status == "done" and not check_citations(handoff.findings, Sources(live.root)):
        _accept(live, step, handoff)


def check_again(live: LiveRun) -> dict[str, Handoff]:
    """The accepted handoffs, with their citations looked up in the files as they are now."""
    sources, handoffs = Sources(live.root), {}
    for step, progress in live.run.steps.items():
        if progress.state == "done":
            handoff = handoffs[step] = Handoff.model_validate(live.folder.load(f"handoffs/{step}"))
            if recheck_citations(handoff.findings, sources):
                store(live, f"handoffs/{step}", handoff)
    return handoffs


def give_up(live: LiveRun, step: str, reason: str) -> None:
    """A handoff that went back only for its citations is better than none. Its false ones stay marked."""
    draft = live.folder.load(f"drafts/{step}")
    if draft:
        _accept(live, step, Handoff.model_validate(draft))
    else:
        live.record("failed", step=step, reason=reason)


def store(live: LiveRun, name: str, handoff: Handoff) -> None:
    live.folder.save(name, handoff.model_dump(exclude_unset=True, exclude_none=True))


def _accept(live: LiveRun, step: str, handoff: Handoff) -> None:
    store(live, f"handoffs/{step}", handoff)
    note_changes(live)
    live.record(
        "accepted",
        step=step,
        summary=one_line(handoff.summary, 160),
        flags=handoff.flags,
        cut_short=meter.was_cut_short(str(live.folder.path), live.run.steps[step].worker),
    )


def _going_back(reasons: list[str]) -> str:
    return printable("\n".join(["The handoff was not accepted.", *reasons, "Hand off the whole block again."]))
