"""Applies the citation and observation checks to findings."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.evidence.citations import Lookup, Sources
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.observations import Call, why_unobserved

_STALE = "the file has changed since it was cited: "


def check_citations(findings: Sequence[Finding], sources: Sources) -> list[str]:
    """Corrects or marks each citation in place, and returns what its author must mend."""
    problems = []
    for number, finding in enumerate(findings):
        if not finding.evidence and not finding.check:
            problems.append(f"findings[{number}].evidence: give a citation or a command that you ran, or drop it")
        for index, item in enumerate(finding.evidence):
            item.problem = ""
            if item.path is None:
                continue
            found = sources.look_up(item.path, item.line, item.quote, item.rev)
            _place(item, found, found.problem)
            if found.problem:
                problems.append(f"findings[{number}].evidence[{index}]: {found.problem}")
    return problems


def recheck_citations(findings: Sequence[Finding], sources: Sources) -> bool:
    """For citations that once held. Returns whether any has moved, vanished or come back."""
    changed = False
    for item in (item for finding in findings for item in finding.citations):
        if item.problem and not item.problem.startswith(_STALE):
            continue
        before = item.model_copy()
        found = sources.look_up(item.path or "", item.line, item.quote, item.rev, deleted=False)
        _place(item, found, found.problem and _STALE + found.problem)
        changed |= item.model_dump() != before.model_dump()
    return changed


def _place(item: Evidence, found: Lookup, problem: str) -> None:
    """From here on, the quote of a citation that holds is the file's own lines."""
    item.path, item.rev, item.line, item.end = found.path, found.rev or None, found.line, found.end
    item.quote, item.problem = found.text or item.quote, problem


def check_observations(findings: Sequence[Finding], calls: Sequence[Call]) -> None:
    for finding in findings:
        for item in finding.evidence:
            if item.path is None:
                item.problem = why_unobserved(calls, command=item.command, tool=item.tool, output=item.output)


def verified(finding: Finding) -> bool:
    """A check that has run decides. Without one, no citation may be false, and some evidence must hold."""
    if finding.standing != "quoted":
        return finding.standing != "refuted"
    return not any(item.problem for item in finding.citations) and any(not item.problem for item in finding.evidence)
