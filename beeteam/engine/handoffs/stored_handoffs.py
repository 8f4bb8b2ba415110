"""The handoffs that lie in a run's folder."""

from __future__ import annotations

from pydantic import ValidationError

from beeteam.engine import changes
from beeteam.engine.handoffs.sources import sources_for
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.handoff import Finding, Handoff
from beeteam.evidence.verifying import reverify_citations
from beeteam.run.events.steps import HandoffLost
from beeteam.store import side_files
from beeteam.store.runs import Unreadable
from beeteam.store.side_files import SideFile


def _to_json(handoff: Handoff) -> object:
    stored = handoff.model_dump(exclude_unset=True, exclude_none=True)
    for finding in stored.get("findings", []):
        for item in finding.get("evidence", []):
            if not item.get("problem"):  # In a later brief, an empty one would look like a lookup that passed.
                item.pop("problem", None)
    return stored


# Each is by step.
ACCEPTED = SideFile("handoffs/{}", Handoff.model_validate, _to_json)
HELD_BACK = SideFile("held/{}", Handoff.model_validate, _to_json)  # while its work has yet to pass the gates
DRAFT = SideFile("drafts/{}", Handoff.model_validate, _to_json)  # sent back only for its citations


def accepted(live: LiveRun, step: str) -> Handoff | None:
    """Returns the step's handoff. If its file is gone or damaged, the step counts as failed from now on."""
    if not live.run.handed_off(step):
        return None
    try:
        return ACCEPTED.of(step).require(live.folder)
    except (Unreadable, ValidationError):
        live.record(HandoffLost(step))
        return None


def check_again(live: LiveRun) -> dict[str, Handoff]:
    """Returns the accepted handoffs, with their citations looked up in the files as they are now."""
    handoffs = {}
    overwritten = {step for step in live.run.steps if _overwritten(live, step)}
    changed: set[str] = set()
    if overwritten and side_files.START_STAMPS.read(live.folder) is not None:
        changed = set(changes.since_start(live))
    for step in live.run.steps:
        handoff = accepted(live, step)
        if not handoff:
            continue
        handoffs[step] = handoff
        if step in overwritten:
            # Findings about code that a later step has since changed describe what is no longer there.
            handoff.findings = [finding for finding in handoff.findings if _cites_only_unchanged(finding, changed)]
        elif handoff.findings and reverify_citations(handoff.findings, sources_for(live.folder, live.run, step)):
            ACCEPTED.of(step).write(live.folder, handoff)
    return handoffs


def _cites_only_unchanged(finding: Finding, changed: set[str]) -> bool:
    return bool(finding.citations) and changed.isdisjoint(citation.path for citation in finding.citations)


def _overwritten(live: LiveRun, step: str) -> bool:
    """Says whether a writer that came after the step has handed off."""
    run = live.run
    return any(run.writes(later) and run.handed_off(later) and step in run.ancestors(later) for later in run.steps)
