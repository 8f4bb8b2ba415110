"""All of a run's findings by id, with those of rounds whose handoffs have since been replaced."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from beeteam.engine.actions.verdict import stored_verdict
from beeteam.evidence.handoff import Finding
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile

_FINDINGS: SideFile[dict[str, dict[str, Any]]] = SideFile("findings/lane-{}")  # by lane, and then by id


def so_far(folder: RunFolder, run: Run, lane: str = "") -> dict[str, Finding]:
    """Returns the lane's findings by id, each with the standing that its check has given it."""
    results = stored_verdict(folder, lane).results
    checked = {claim.finding for claim in run.claims}
    current = checked.union(*(progress.findings for progress in run.steps.values()))
    stored = _FINDINGS.of(lane).read(folder) or {}
    findings = {id: Finding.model_validate(finding) for id, finding in stored.items() if id in current}
    for id in findings.keys() & results.keys() & checked:
        findings[id].standing = results[id].standing
    return findings


def remember(folder: RunFolder, lane: str, findings: Iterable[Finding]) -> None:
    """Stores the findings, each in place of any earlier one with its id."""
    new = {finding.id: finding.model_dump() for finding in findings}
    if new:
        earlier = _FINDINGS.of(lane).read(folder) or {}
        _FINDINGS.of(lane).write(folder, {**earlier, **new})
