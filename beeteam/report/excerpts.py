"""Keeps the lines around each citation, since the files go on changing after a report is written."""

from __future__ import annotations

from collections.abc import Iterable

from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding

_AROUND = 3
_MAX_LINES = 40
_MAX_WIDTH = 300


def excerpts(findings: Iterable[Finding], sources: Sources) -> dict[str, list[tuple[int, str]]]:
    """Returns the numbered lines around each verified citation, by its `where`."""
    citations = [item for finding in findings for item in finding.citations if not item.problem]
    by_place = {}
    for citation in citations:
        lines = sources.around(citation.path or "", citation.line, citation.quote, citation.rev, _AROUND)
        # A very long or minified passage is better shown by its quote.
        if 0 < len(lines) <= _MAX_LINES and all(len(line) <= _MAX_WIDTH for _, line in lines):
            by_place[citation.where] = lines
    return by_place
