"""The one line that says how a run came out, in every format of its report."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.report import wording
from beeteam.report.model import Report
from beeteam.text import count, one_line

_TWO_ROWS = 140  # characters that fit in two rows of a terminal 80 columns wide, whatever their words


class Headline(NamedTuple):
    label: str  # "Result" for a proof, and "Verdict" for findings
    state: str
    why: str  # the sentences that follow it, if any

    @property
    def text(self) -> str:
        return f"{self.label}: {self.state}. {self.why}".strip()

    @property
    def short_why(self) -> str:
        """Returns as much of `why` as fits in two rows with the rest."""
        return one_line(self.why, _TWO_ROWS - len(self.label) - len(self.state))


def headline(report: Report) -> Headline | None:
    """Returns what the engine has shown, or else what the workers think, or None if the run gives neither."""
    verdict = wording.verdict(report)
    if report.proof_expected and (report.proof.state != "unproved" or not verdict):
        return Headline("Result", report.proof.state, wording.why(report))
    if not verdict:
        return None
    if report.proof_expected:
        return Headline("Verdict", verdict, f"It is unproved. {wording.why(report)}")
    return Headline("Verdict", verdict, "")


def gist(report: Report) -> str:
    """Returns the cause in two rows at most, or what stands in its place."""
    if report.proof.bugs:
        return ""  # The headline counts them.
    if report.root_cause:
        return one_line(f"Cause: {report.root_cause}", _TWO_ROWS)
    if report.fixes:
        fixes = count(len(report.fixes), "critical fix", "critical fixes")
        return one_line(f"{fixes}: {'; '.join(finding.title for finding in report.fixes)}", _TWO_ROWS)
    return one_line(report.summary, _TWO_ROWS)


def last_lines(report: Report) -> list[str]:
    """Returns the headline and the cause as plain text, in four rows at most."""
    top = headline(report)
    lines = []
    if top:
        lines.append(top._replace(why=top.short_why).text)
    lines.append(gist(report))
    return [line for line in lines if line]
