"""Verifies the citations and the observations of findings."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.evidence.citations import Lookup, Sources
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.observations import Call, Unobserved, confirm

_STALE = "the file has changed since it was cited: "


def verify_citations(findings: Sequence[Finding], sources: Sources) -> list[str]:
    """Corrects or marks each citation in place, and returns what its author must mend."""
    problems = []
    for number, finding in enumerate(findings):
        if not finding.evidence and not finding.check:
            problems.append(f"findings[{number}].evidence: give a citation or a command that you ran, or drop it")
        for index, item in enumerate(finding.evidence):
            item.problem = ""
            if item.path is None:
                continue
            lookup = sources.look_up(item.path, item.line, item.quote, item.rev)
            _place(item, lookup, lookup.problem)
            if lookup.problem:
                problems.append(f"findings[{number}].evidence[{index}]: {lookup.problem}")
    return problems


def reverify_citations(findings: Sequence[Finding], sources: Sources) -> bool:
    """Looks up again the citations that once held. Returns whether any has moved, vanished or come back."""
    changed = False
    for item in (item for finding in findings for item in finding.citations):
        if item.problem and not item.problem.startswith(_STALE):
            continue
        before = item.model_copy()
        lookup = sources.look_up(item.path or "", item.line, item.quote, item.rev, deleted=False)
        problem = _STALE + lookup.problem if lookup.problem else ""
        _place(item, lookup, problem)
        if item.model_dump() != before.model_dump():
            changed = True
    return changed


def _place(item: Evidence, lookup: Lookup, problem: str) -> None:
    """Moves the citation to where it was found, and makes its quote the file's own lines."""
    item.path = lookup.path
    item.rev = lookup.rev or None
    item.line = lookup.line
    item.end = lookup.end
    item.quote = lookup.text or item.quote
    item.problem = problem


def verify_observations(findings: Sequence[Finding], calls: Sequence[Call]) -> None:
    """Marks each observation that none of the workers' tool calls bears out."""
    for finding in findings:
        for item in finding.evidence:
            if item.path is not None:
                continue
            item.problem = ""
            try:
                confirm(calls, command=item.command, tool=item.tool, output=item.output)
            except Unobserved as why:
                item.problem = str(why)


def verified(finding: Finding) -> bool:
    """Returns whether the finding is borne out.

    A check that has run decides. Without one, no citation may be false, and some evidence must hold.
    """
    if finding.standing != "quoted":
        return finding.standing != "refuted"
    return not any(item.problem for item in finding.citations) and any(not item.problem for item in finding.evidence)
