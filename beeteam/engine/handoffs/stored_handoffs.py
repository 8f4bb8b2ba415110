"""The handoffs that lie in a run's folder."""

from __future__ import annotations

from pydantic import ValidationError

from beeteam.engine import changes
from beeteam.engine.handoffs.sources import sources_for
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.checks import recheck_citations
from beeteam.evidence.handoff import Handoff
from beeteam.run.events.steps import HandoffLost
from beeteam.store import side_files
from beeteam.store.runs import Unreadable
from beeteam.store.side_files import SideFile


def _to_json(handoff: Handoff) -> object:
    stored = handoff.model_dump(exclude_unset=True, exclude_none=True)
    for item in (item for finding in stored.get("findings", []) for item in finding.get("evidence", [])):
        if not item.get("problem"):  # In a later brief, an empty one would look like a check that passed.
            item.pop("problem", None)
    return stored


# Each is by step.
ACCEPTED = SideFile("handoffs/{}", Handoff.model_validate, _to_json)
HELD_BACK = SideFile("held/{}", Handoff.model_validate, _to_json)  # while its work has yet to pass the gates
DRAFT = SideFile("drafts/{}", Handoff.model_validate, _to_json)  # sent back only for its citations


def accepted(live: LiveRun, step: str) -> Handoff | None:
    """The step's handoff. If its file is gone or damaged, the step counts as failed from now on."""
    if not live.run.handed_off(step):
        return None
    try:
        return ACCEPTED.of(step).require(live.folder)
    except (Unreadable, ValidationError):
        live.record(HandoffLost(step))
        return None


def check_again(live: LiveRun) -> dict[str, Handoff]:
    """The accepted handoffs, with their citations looked up in the files as they are now."""
    handoffs = {}
    overwritten = {step for step in live.run.steps if _overwritten(live, step)}
    changed: set[str] = set()
    if overwritten and side_files.START_STAMPS.read(live.folder) is not None:
        changed = set(changes.since_start(live))
    for step in live.run.steps:
        if handoff := accepted(live, step):
            handoffs[step] = handoff
            if step in overwritten:
                # Findings about code that a later step has since changed describe what is no longer there.
                handoff.findings = [
                    f for f in handoff.findings if f.citations and changed.isdisjoint(i.path for i in f.citations)
                ]
            elif handoff.findings and recheck_citations(handoff.findings, sources_for(live.folder, live.run, step)):
                ACCEPTED.of(step).write(live.folder, handoff)
    return handoffs


def _overwritten(live: LiveRun, step: str) -> bool:
    run = live.run
    return any(run.writes(later) and run.handed_off(later) and step in run.ancestors(later) for later in run.steps)
