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
    """Why the report's silence is no pass. Empty if it is complete."""
    unread = sum(reason not in _NOT_SOURCE for reason in report.uncovered.values())
    return [
        *(report.missing or ([] if report.result == "success" else [f"the run is {report.result}"])),
        *(f"the budget cut {step.id} short" for step in report.steps if step.cut_short),
        *(f"the gate {name} is still open" for name, gate in report.gates.items() if gate["state"] == "open"),
        *([f"{count(unread, 'file')} not covered"] if unread else []),
    ]


def with_gaps(report: Report, more: Sequence[str]) -> Report:
    """The report, marked incomplete for reasons that lie outside its run."""
    if not more:
        return report
    return report.model_copy(
        update={
            "missing": [*more, *report.missing],
            "result": "degraded" if report.result == "success" else report.result,
            "verdict": None if report.verdict == "no_fixes_needed" else report.verdict,
        }
    )


def at_or_above(report: Report, level: str, proved_only: bool = False) -> list[Finding]:
    """The findings of that severity or a graver one that fail a build. The level "none" has none."""
    limit = -1 if level == "none" else SEVERITIES.index(level)
    counted = ("proved",) if proved_only else ("proved", "quoted")
    return [finding for finding in report.findings if finding.rank <= limit and finding.standing in counted]


def refused_gates(report: Report) -> list[str]:
    return [name for name, gate in report.gates.items() if gate["state"] == "refused"]
