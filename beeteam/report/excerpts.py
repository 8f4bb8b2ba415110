"""Keeps the lines around each citation, since the files go on changing after a report is written."""

from __future__ import annotations

from collections.abc import Iterable

from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding

_AROUND = 3
_MAX_LINES = 40
_MAX_WIDTH = 300


def excerpts(findings: Iterable[Finding], sources: Sources) -> dict[str, list[tuple[int, str]]]:
    found = {}
    for item in (item for finding in findings for item in finding.citations if not item.problem):
        lines = sources.around(item.path or "", item.line, item.quote, item.rev, _AROUND)
        # A very long or minified passage is better shown by its quote.
        if 0 < len(lines) <= _MAX_LINES and all(len(line) <= _MAX_WIDTH for _, line in lines):
            found[item.where] = lines
    return found
