"""Applies the citation and observation checks to findings."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding
from beeteam.evidence.observations import Call, why_unobserved

_STALE = "the file has changed since it was cited: "


def check_citations(findings: Sequence[Finding], sources: Sources) -> list[str]:
    """Corrects or marks each citation in place, and returns what its author must mend."""
    problems = []
    for number, finding in enumerate(findings):
        if not finding.evidence:
            problems.append(f"findings[{number}].evidence: give a citation or a command that you ran, or drop it")
        for index, item in enumerate(finding.evidence):
            item.problem = ""
            if item.path is None:
                continue
            found = sources.look_up(item.path, item.line, item.quote, item.rev)
            item.path, item.line, item.end, item.problem = found.path, found.line, found.end, found.problem
            if found.problem:
                problems.append(f"findings[{number}].evidence[{index}]: {found.problem}")
    return problems


def recheck_citations(findings: Sequence[Finding], sources: Sources) -> bool:
    """For citations that once held. Returns whether any has moved, vanished or come back."""
    changed = False
    for item in (item for finding in findings for item in finding.citations):
        if item.problem and not item.problem.startswith(_STALE):
            continue
        found = sources.look_up(item.path or "", item.line, item.quote, item.rev)
        now = (found.line, found.end, found.problem and _STALE + found.problem)
        changed |= now != (item.line, item.end, item.problem)
        item.line, item.end, item.problem = now
    return changed


def check_observations(findings: Sequence[Finding], calls: Sequence[Call]) -> None:
    for finding in findings:
        for item in finding.evidence:
            if item.path is None:
                item.problem = why_unobserved(calls, command=item.command, tool=item.tool, output=item.output)


def verified(finding: Finding) -> bool:
    """No citation is false, and at least one piece of evidence holds."""
    return not any(item.problem for item in finding.citations) and any(not item.problem for item in finding.evidence)
