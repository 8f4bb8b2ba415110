"""Scores findings against a bug whose place is known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.verifying import verified

MAX_CITED_LINES = 15  # Quoting a whole file is not finding the bug in it.


@dataclass(frozen=True)
class Cause:
    """The lines of a file at which a known bug lies."""

    path: str
    lines: tuple[int, int]  # first and last


@dataclass(frozen=True)
class Score:
    cause_found: bool
    false_findings: int


def score(findings: Sequence[Finding], causes: Sequence[Cause]) -> Score:
    """Scores findings whose citations have been verified. Only critical and high ones count, for or against."""
    right = [cites(finding, causes) for finding in findings if finding.must_fix]
    return Score(cause_found=any(right), false_findings=right.count(False))


def cites(finding: Finding, causes: Sequence[Cause]) -> bool:
    """Returns whether the finding is verified, and one of its citations is at one of the causes."""
    return verified(finding) and any(_is_at(item, cause) for item in finding.citations for cause in causes)


def _is_at(item: Evidence, cause: Cause) -> bool:
    first = item.line
    last = max(item.line, item.end)
    overlaps = first <= cause.lines[1] and cause.lines[0] <= last
    return item.path == cause.path and overlaps and last - first < MAX_CITED_LINES
