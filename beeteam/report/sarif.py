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
    """Returns the report as a SARIF log. Only verified findings and untested parts are results."""
    run = {
        "tool": {"driver": {"name": "bee-team", "version": __version__, "rules": _rules(report)}},
        "automationDetails": {"id": f"bee-team/{report.recipe}/{report.run}"},
        "invocations": [_invocation(report)],
        "results": _results(report),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rules(report: Report) -> list[dict[str, Any]]:
    names = sorted({_rule(finding) for finding in report.findings})
    rules = [_descriptor(name, report.findings) for name in names]
    if report.proof.untested:
        rules.append(_UNTESTED)
    return rules


def _invocation(report: Report) -> dict[str, Any]:
    """Says whether the run was complete, and notes what is unverified or was set aside."""
    missing = gaps(report)
    notices = [
        *(("error", f"Incomplete: {gap}") for gap in missing),
        *(("note", f"Unverified: {doubt.finding.title}") for doubt in report.unverified if not doubt.finding_stands),
        *(("note", f"Left out by the last step: {finding.title} ({finding.where})") for finding in report.set_aside),
    ]
    return {
        "executionSuccessful": not missing,
        "toolExecutionNotifications": [{"level": level, "message": {"text": text}} for level, text in notices],
    }


def _results(report: Report) -> list[dict[str, Any]]:
    unused_hashes = dict(report.line_hashes)
    results = []
    for finding, fingerprint in zip(report.findings, _fingerprints(report.findings)):
        results.append(_result(report.prefix, finding, fingerprint, unused_hashes))
    return results + [_untested(report.prefix, place) for place in report.proof.untested]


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
    line_hash = fingerprint
    if cited:
        line_hash = line_hashes.pop(cited[0].where, fingerprint)
    return {
        "ruleId": _rule(finding),
        "level": "note" if finding.standing == "older" else _LEVELS[finding.severity],
        "message": {"text": _message(finding)},
        "locations": places[:1] or [{"physicalLocation": everywhere}],
        "relatedLocations": [{"id": number, **place} for number, place in enumerate(places[1:], 1)],
        "partialFingerprints": {
            "citedCode/v1": fingerprint,
            "primaryLocationLineHash": line_hash,
        },
        "properties": {"severity": finding.severity, "id": finding.id, "standing": finding.standing},
    }


def _message(finding: Finding) -> str:
    parts = [finding.title, finding.detail]
    if finding.fix:
        parts.append(f"Fix: {finding.fix}")
    if finding.check:
        parts.append(f"Check: {finding.check.command}")
    parts.append(f"Finding {finding.id}, {finding.standing}.")
    text = "\n\n".join(part for part in parts if part)
    return re.sub(r"\](?=\()", r"\\]", text)  # In a SARIF message, square brackets make a link.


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
    location: dict[str, Any] = {
        "physicalLocation": {
            "artifactLocation": _artifact(prefix + (item.path or "")),
            "region": {**region, "endColumn": end_column, "snippet": {"text": item.quote}},
        }
    }
    if item.rev:
        location["properties"] = {"revision": item.rev}
    return location


def _fingerprints(findings: list[Finding]) -> list[str]:
    """Returns each finding's fingerprint. Those about equal code in one file are numbered from its top."""

    def position(index: int) -> tuple[int, str]:
        finding = findings[index]
        line = finding.citations[0].line if finding.citations else 0
        return line, finding.category

    seen: Counter[str] = Counter()
    marks = [""] * len(findings)
    for index in sorted(range(len(findings)), key=position):
        digest = hashlib.sha256(json.dumps(_identity(findings[index])).encode()).hexdigest()[:32]
        seen[digest] += 1
        marks[index] = f"{digest}:{seen[digest]}"
    return marks


def _identity(finding: Finding) -> list[str]:
    """Returns the file and the words of the first line quoted: no line number, and none of a model's own words."""
    if not finding.citations:
        return ["", *finding.where.split()]
    first = finding.citations[0]
    path = first.path or ""
    for row in first.quote.splitlines():
        is_fence = re.fullmatch(r"\s*```\w*", row)
        words = re.findall(r"\w+", _LINE_NUMBER.sub("", row))
        if words and not is_fence:
            return [path, *words]
    return [path, *first.quote.split()]
