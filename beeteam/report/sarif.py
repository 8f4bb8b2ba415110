"""A report as SARIF 2.1.0."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from beeteam import __version__
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.report.model import Report
from beeteam.report.outcome import gaps

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_LINE_NUMBER = re.compile(r"^\s*\d+\s*[:|→\t]")


def sarif(report: Report) -> str:
    """Only verified findings are results. What is unverified or was set aside is a note on the invocation."""
    findings = [*report.fixes, *report.follow_ups]
    rules = sorted({_rule(finding) for finding in findings})
    missing = gaps(report)
    notices = [
        *(("error", f"Incomplete: {gap}") for gap in missing),
        *(("note", f"Unverified: {doubt.finding.title}") for doubt in report.unverified if not doubt.finding_stands),
        *(("note", f"Left out by the last step: {finding.title} ({finding.where})") for finding in report.set_aside),
    ]
    run = {
        "tool": {
            "driver": {
                "name": "bee-team",
                "version": __version__,
                "rules": [{"id": rule, "shortDescription": {"text": f"A verified {rule} finding"}} for rule in rules],
            }
        },
        "automationDetails": {"id": f"bee-team/{report.recipe}/{report.run}"},
        "invocations": [
            {
                "executionSuccessful": not missing,
                "toolExecutionNotifications": [{"level": level, "message": {"text": text}} for level, text in notices],
            }
        ],
        "results": [_result(finding, mark) for finding, mark in zip(findings, _fingerprints(findings))],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(finding: Finding) -> str:
    return "-".join(re.findall(r"\w+", finding.category))[:60] or "bug"


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    places = [_location(item) for item in finding.citations]
    parts = (finding.title, finding.detail, finding.fix and f"Fix: {finding.fix}")
    return {
        "ruleId": _rule(finding),
        "level": _LEVELS[finding.severity],
        "message": {"text": "\n\n".join(filter(None, parts))},
        # Code scanning wants a location, so a finding that rests on a command alone is about the whole project.
        "locations": places[:1] or [{"physicalLocation": {"artifactLocation": {"uri": ".", "uriBaseId": "%SRCROOT%"}}}],
        "relatedLocations": [{"id": number, **place} for number, place in enumerate(places[1:], 1)],
        "partialFingerprints": {"citedCode/v1": fingerprint},
        "properties": {"severity": finding.severity},
    }


def _location(item: Evidence) -> dict[str, Any]:
    first = max(item.line, 1)
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(item.path or "", errors="replace"), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": first, "endLine": max(first, item.end), "snippet": {"text": item.quote}},
        },
        **({"properties": {"revision": item.rev}} if item.rev else {}),
    }


def _fingerprints(findings: list[Finding]) -> list[str]:
    """Findings about equal code in one file are numbered from its top, whatever their order in the report."""

    def position(index: int) -> tuple[int, str]:
        finding = findings[index]
        return finding.citations[0].line if finding.citations else 0, finding.category

    seen: Counter[str] = Counter()
    marks = [""] * len(findings)
    for index in sorted(range(len(findings)), key=position):
        digest = hashlib.sha256(json.dumps(_identity(findings[index])).encode()).hexdigest()[:32]
        seen[digest] += 1
        marks[index] = f"{digest}:{seen[digest]}"
    return marks


def _identity(finding: Finding) -> list[str]:
    """The file and the words of the first line quoted: no line number, and nothing that a model words freely."""
    if not finding.citations:
        return ["", *finding.where.split()]
    first = finding.citations[0]
    rows = (_LINE_NUMBER.sub("", row) for row in first.quote.splitlines() if not re.fullmatch(r"\s*```\w*", row))
    return [first.path or "", *next(filter(None, (re.findall(r"\w+", row) for row in rows)), first.quote.split())]
