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
from beeteam.report.change import Place
from beeteam.report.model import Report
from beeteam.report.outcome import gaps

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SECURITY_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}
_UNTESTED = {
    "id": "untested",
    "shortDescription": {"text": "A part of the change that no test notices"},
    "fullDescription": {"text": "bee-team took this part of the change back, and the suite still passed."},
    "help": {"text": "Add a test that fails without this part."},
}
_LINE_NUMBER = re.compile(r"^\s*\d+\s*[:|→\t]")


def sarif(report: Report) -> str:
    """Only verified findings are results. What is unverified or was set aside is a note on the invocation."""
    findings = report.findings
    rules = sorted({_rule(finding) for finding in findings})
    missing = gaps(report)
    notices = [
        *(("error", f"Incomplete: {gap}") for gap in missing),
        *(("note", f"Unverified: {doubt.finding.title}") for doubt in report.unverified if not doubt.finding_stands),
        *(("note", f"Left out by the last step: {finding.title} ({finding.where})") for finding in report.set_aside),
    ]
    untested = [_untested(report.prefix, place) for place in report.proof.untested]
    unused = dict(report.line_hashes)
    run = {
        "tool": {
            "driver": {
                "name": "bee-team",
                "version": __version__,
                "rules": [*(_descriptor(rule, findings) for rule in rules), *([_UNTESTED] if untested else [])],
            }
        },
        "automationDetails": {"id": f"bee-team/{report.recipe}/{report.run}"},
        "invocations": [
            {
                "executionSuccessful": not missing,
                "toolExecutionNotifications": [{"level": level, "message": {"text": text}} for level, text in notices],
            }
        ],
        "results": [
            _result(report.prefix, finding, mark, unused) for finding, mark in zip(findings, _fingerprints(findings))
        ]
        + untested,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(finding: Finding) -> str:
    return "-".join(re.findall(r"\w+", finding.category))[:60] or "bug"


def _descriptor(rule: str, findings: list[Finding]) -> dict[str, Any]:
    properties: dict[str, Any] = {"tags": [rule]}
    if rule == "security":
        gravest = min((finding for finding in findings if _rule(finding) == rule), key=lambda finding: finding.rank)
        properties["security-severity"] = _SECURITY_SCORES[gravest.severity]
    return {
        "id": rule,
        "shortDescription": {"text": f"A verified {rule} finding"},
        "fullDescription": {
            "text": f"A model made a finding of the category {rule}, and bee-team ran its check or found its quote."
        },
        "help": {
            "text": "The message says what is wrong and how to fix it. If it names a check, that command fails while "
            "the fault exists. To keep a finding from coming back: bee-team dismiss ID"
        },
        "properties": properties,
    }


def _result(prefix: str, finding: Finding, fingerprint: str, line_hashes: dict[str, str]) -> dict[str, Any]:
    """Takes its line's hash out of `line_hashes`, since GitHub would show two results with one hash as one alert."""
    cited = [item for item in finding.citations if not item.problem]
    places = [_location(prefix, item) for item in cited]
    # Code scanning wants a location, so a finding that rests on a command alone is about the whole project.
    everywhere = {"artifactLocation": _artifact(prefix.rstrip("/") or "."), "region": {"startLine": 1}}
    parts = (
        finding.title,
        finding.detail,
        finding.fix and f"Fix: {finding.fix}",
        finding.check and f"Check: {finding.check.command}",
        f"Finding {finding.id}, {finding.standing}.",
    )
    return {
        "ruleId": _rule(finding),
        "level": "note" if finding.standing == "older" else _LEVELS[finding.severity],
        # In a SARIF message, square brackets make a link.
        "message": {"text": re.sub(r"\](?=\()", r"\\]", "\n\n".join(part for part in parts if part))},
        "locations": places[:1] or [{"physicalLocation": everywhere}],
        "relatedLocations": [{"id": number, **place} for number, place in enumerate(places[1:], 1)],
        "partialFingerprints": {
            "citedCode/v1": fingerprint,
            "primaryLocationLineHash": line_hashes.pop(cited[0].where if cited else "", fingerprint),
        },
        "properties": {"severity": finding.severity, "id": finding.id, "standing": finding.standing},
    }


def _untested(prefix: str, place: Place) -> dict[str, Any]:
    region = {"startLine": place.line, "endLine": place.end_line, "snippet": {"text": place.code}}
    return {
        "ruleId": _UNTESTED["id"],
        "level": "note",
        "message": {"text": "This part of the change can be taken back with no test failing."},
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(prefix + place.path), "region": region}}],
    }


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(path, errors="replace"), "uriBaseId": "%SRCROOT%"}


def _location(prefix: str, item: Evidence) -> dict[str, Any]:
    first = max(item.line, 1)
    region = {"startLine": first, "startColumn": 1, "endLine": max(first, item.end)}
    end_column = len(item.quote.rpartition("\n")[2].encode("utf-16-le", "replace")) // 2 + 1
    return {
        "physicalLocation": {
            "artifactLocation": _artifact(prefix + (item.path or "")),
            "region": {**region, "endColumn": end_column, "snippet": {"text": item.quote}},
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
