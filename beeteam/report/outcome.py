"""What a report means to a program: whether it is complete, and what in it fails a build."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.evidence.handoff import SEVERITIES, Finding
from beeteam.report.model import Report
from beeteam.text import count

# Why an audit leaves a file out on purpose. Nearly every project has some, and they are no gap.
_NOT_SOURCE = (
    "symlink",
    "another repository",
    "not a regular file",
    "lock file",
    "binary",
    "minified",
    "generated",
    "vendored",
    "excluded",
)


def gaps(report: Report) -> list[str]:
    """Returns the reasons why the report's silence is no pass. A complete report has none."""
    reasons = list(report.missing)
    if not reasons and report.result != "success":
        reasons.append(f"the run is {report.result}")
    reasons += [f"the budget cut {step.id} short" for step in report.steps if step.cut_short]
    reasons += [f"the gate {name} is still open" for name, gate in report.gates.items() if gate["state"] == "open"]
    unread = [path for path, reason in report.uncovered.items() if reason not in _NOT_SOURCE]
    if unread:
        reasons.append(f"{count(len(unread), 'file')} not covered")
    return reasons


def with_gaps(report: Report, more: Sequence[str]) -> Report:
    """Returns the report, marked incomplete for reasons that lie outside its run."""
    if not more:
        return report
    marked = report.model_copy(update={"missing": [*more, *report.missing]})
    if marked.result == "success":
        marked.result = "degraded"
    if marked.verdict == "no_fixes_needed":
        marked.verdict = None
    return marked


def at_or_above(report: Report, level: str, proved_only: bool = False) -> list[Finding]:
    """Returns the findings of that severity or a graver one that fail a build. The level "none" has none."""
    if level == "none":
        return []
    limit = SEVERITIES.index(level)
    counted = ("proved",) if proved_only else ("proved", "quoted")
    return [finding for finding in report.findings if finding.rank <= limit and finding.standing in counted]


def refused_gates(report: Report) -> list[str]:
    """Returns the names of the gates that a reviewer refused."""
    return [name for name, gate in report.gates.items() if gate["state"] == "refused"]
