"""A report in each format that the command line offers."""

from __future__ import annotations

import json

from beeteam.report import render
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.report.sarif import sarif

JSON_FORMAT = 1


def formatted(report: Report, kind: str) -> str:
    """Returns the report as "html", "patch", "json" or "sarif", and as Markdown for any other kind."""
    if kind == "html":
        from beeteam.report.page import html

        return html(report)
    if kind == "patch":
        return report.proof.diff
    if kind == "json":
        return json.dumps({"format": JSON_FORMAT, "complete": not gaps(report), **report.model_dump()}, indent=2) + "\n"
    if kind == "sarif":
        return sarif(report)
    return render.markdown(report)


def encoded(report: Report, kind: str) -> bytes:
    """Returns the bytes to write to a file or a pipe. A patch keeps those of files that are not UTF-8."""
    errors = "surrogateescape" if kind == "patch" else "replace"
    return formatted(report, kind).encode("utf-8", errors)
