"""Merges, ranks and groups findings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from beeteam.evidence.handoff import Evidence, Finding

_FILLER = {"the", "and", "for", "not", "with", "from", "that", "when", "are", "has", "can", "into"}


def _overlap(one: Evidence, other: Evidence) -> bool:
    if one.path is None:
        return one.where == other.where
    return one.path == other.path and one.line <= other.end and other.line <= one.end


def same_place(one: Finding, other: Finding) -> bool:
    return any(_overlap(mine, theirs) for mine in one.citations or one.evidence for theirs in other.evidence)


def _words(finding: Finding) -> set[str]:
    return set(re.findall(r"\w+", finding.title.casefold())) - _FILLER


def _alike(one: Finding, other: Finding) -> bool:
    """Two faults can share a line, so the titles must agree as well."""
    mine, theirs = _words(one), _words(other)
    if not (one.citations and other.citations):
        return mine == theirs
    return same_place(one, other) and len(mine & theirs) > 0.75 * min(len(mine), len(theirs))


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Gravest first. Duplicates become one finding, with the highest severity and the evidence of all."""
    kept: list[Finding] = []
    by_place: dict[tuple[str, int], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.rank):
        places = _places(finding)
        twin = next((other for place in places for other in by_place.get(place, []) if _alike(finding, other)), None)
        if twin is None:
            kept.append(finding.model_copy(deep=True))
            for place in places:
                by_place.setdefault(place, []).append(kept[-1])
            continue
        shown = {item.where for item in twin.evidence}
        twin.evidence += [item for item in finding.evidence if item.where not in shown]
        twin.fix = twin.fix or finding.fix
        if finding.category == "security":
            twin.category = "security"
    return kept


def _places(finding: Finding) -> list[tuple[str, int]]:
    lines = [(item.path or "", line) for item in finding.citations for line in range(item.line, item.end + 1)]
    return list(dict.fromkeys(lines)) or [(" ".join(sorted(_words(finding))), 0)]


def related(findings: Sequence[Finding]) -> tuple[str, list[Finding]]:
    """The largest group that shares a file or a category, with what it shares."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        files = dict.fromkeys(f"in {item.path}" for item in finding.citations)
        # "bug" is the category of anything, so it relates nothing.
        for key in [*files, *([f"of the category {finding.category}"] if finding.category != "bug" else [])]:
            groups.setdefault(key, []).append(finding)
    return max(groups.items(), key=lambda group: len(group[1]), default=("", []))
