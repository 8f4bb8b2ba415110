"""How a headless run exits, whether `bee-team run` or `claude -p` started it."""

from __future__ import annotations

from beeteam.report.model import Report
from beeteam.report.outcome import at_or_above, gaps, refused_gates

CLEAN, FINDINGS, INCOMPLETE = 0, 1, 3


def exit_code(report: Report, fail_on: str = "high", only_proved: bool = False) -> int:
    if gaps(report):
        return INCOMPLETE
    return FINDINGS if at_or_above(report, fail_on, only_proved) or refused_gates(report) else CLEAN
