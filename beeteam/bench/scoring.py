"""Scores findings against a bug whose place is known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.verifying import verified

MAX_CITED_LINES = 15  # Quoting a whole file is not finding the bug in it.


@dataclass(frozen=True)
class Cause:
    path: str
    lines: tuple[int, int]  # first and last


@dataclass(frozen=True)
class Score:
    cause_found: bool
    false_findings: int


def score(findings: Sequence[Finding], causes: Sequence[Cause]) -> Score:
    """The citations have been checked. Only critical and high findings count, for or against."""
    right = [cites(finding, causes) for finding in findings if finding.must_fix]
    return Score(cause_found=any(right), false_findings=right.count(False))


def cites(finding: Finding, causes: Sequence[Cause]) -> bool:
    return verified(finding) and any(_is_at(item, cause) for item in finding.citations for cause in causes)


def _is_at(item: Evidence, cause: Cause) -> bool:
    first, last = item.line, max(item.line, item.end)
    overlaps = first <= cause.lines[1] and cause.lines[0] <= last
    return item.path == cause.path and overlaps and last - first < MAX_CITED_LINES
