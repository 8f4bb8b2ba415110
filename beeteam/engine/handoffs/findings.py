"""All of a run's findings by id, with those of rounds whose handoffs have since been replaced."""

from __future__ import annotations

from collections.abc import Iterable

from beeteam.engine.states import verdict_name
from beeteam.evidence.handoff import Finding
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder


def so_far(folder: RunFolder, run: Run, lane: str = "") -> dict[str, Finding]:
    """Each has the standing that its check has given it."""
    results = (folder.load(verdict_name(lane)) or {}).get("results", {})
    checked = {claim.finding for claim in run.claims}
    held = checked.union(*(progress.findings for progress in run.steps.values()))
    stored = folder.load(f"findings/lane-{lane}") or {}
    found = {id: Finding.model_validate(finding) for id, finding in stored.items() if id in held}
    for id in found.keys() & results.keys() & checked:
        found[id].standing = results[id]["standing"]
    return found


def remember(folder: RunFolder, lane: str, findings: Iterable[Finding]) -> None:
    if new := {finding.id: finding.model_dump() for finding in findings}:
        folder.save(f"findings/lane-{lane}", {**(folder.load(f"findings/lane-{lane}") or {}), **new})
