"""How a headless run exits, whether `bee-team run` or `claude -p` started it."""

from __future__ import annotations

from beeteam.report.model import Report
from beeteam.report.outcome import at_or_above, gaps, refused_gates, with_gaps
from beeteam.store import side_files
from beeteam.store.runs import RunFolder

CLEAN = 0
FINDINGS = 1
INCOMPLETE = 3


def with_own_gaps(report: Report, folder: RunFolder) -> Report:
    """Returns the report, marked incomplete if something that was to follow it has failed."""
    if side_files.REVIEW_UNPOSTED.read(folder):
        return with_gaps(report, ["the review could not be posted"])
    return report


def exit_code(report: Report, fail_on: str = "high", only_proved: bool = False) -> int:
    """Returns the exit code for a report. `fail_on` is the least severity that fails a build."""
    if gaps(report):
        return INCOMPLETE
    if report.proof.state == "broken":
        return FINDINGS
    if at_or_above(report, fail_on, only_proved) or refused_gates(report):
        return FINDINGS
    return CLEAN
