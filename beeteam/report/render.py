"""A report as Markdown, as plain text, and in brief."""

from __future__ import annotations

from pathlib import Path

from beeteam.names import BASELINE
from beeteam.report.model import Report
from beeteam.templating import fill
from beeteam.text import count, one_line, printable

_TEMPLATES = Path(__file__).parent / "templates"
_BRIEF_FIXES = 4


def verdict_line(report: Report) -> str:
    if report.verdict == "fixes_required":
        return "fixes required" if report.fixes else "fixes required, but no critical fix is verified"
    if report.result != "success":
        return "none, since the run is incomplete"
    return ("no further fixes needed" if report.written else "no fixes needed") if report.verdict else ""


def outcomes(report: Report) -> dict[str, str]:
    """How each of the engine's own commands ended."""
    before = report.checks[BASELINE].failing if BASELINE in report.checks else []
    found = {}
    for label, check in report.checks.items():
        old = label != BASELINE and check.failing and set(check.failing) <= set(before)
        failed = "only tests that failed before the run still fail" if old else "failed"
        found[label] = "hit its time limit" if check.code is None else failed if check.code else "passed"
    return found


def _filled(template: str, report: Report) -> str:
    return printable(
        fill(_TEMPLATES / template, report=report, verdict=verdict_line(report), outcomes=outcomes(report))
    )


def markdown(report: Report) -> str:
    return _filled("report.md.j2", report)


def plain(report: Report) -> str:
    return _filled("report.txt.j2", report)


def in_brief(report: Report, path: str) -> str:
    """What the lead says last, in under 1,500 characters."""
    lines = []
    if report.missing:
        lines.append(one_line(f"Incomplete: {'; '.join(report.missing)}", 200))
    if report.root_cause:
        lines.append(f"Root cause: {one_line(report.root_cause, 400)}")
    elif report.summary:
        lines.append(one_line(report.summary, 400))
    elif report.written is None and (
        done := [f"{step.id}: {step.note}" for step in report.steps if step.state == "done"]
    ):
        lines.append(one_line(" ".join(done), 400))
    if report.written is not None:
        lines.append(
            f"Changed, not committed: {one_line(', '.join(path for path, _, _ in report.written), 200) or 'nothing'}"
        )
    if report.checks:
        lines.append(one_line(". ".join(f"{label}: {outcome}" for label, outcome in outcomes(report).items()), 300))
    if report.gates:
        lines.append(one_line("Gates: " + ", ".join(f"{name} {g['state']}" for name, g in report.gates.items()), 100))
    if not report.fixes and verdict_line(report):
        lines.append(f"Verdict: {verdict_line(report)}.")
    for fix in report.fixes[:_BRIEF_FIXES]:
        lines.append(f"Fix: {one_line(fix.title, 80)} ({one_line(fix.where, 60)})")
    if len(report.fixes) > _BRIEF_FIXES:
        lines.append(f"And {count(len(report.fixes) - _BRIEF_FIXES, 'more fix', 'more fixes')}.")
    if report.unverified:
        lines.append(f"Unverified: {count(len(report.unverified), 'claim')}.")
    if report.uncovered:
        lines.append(f"Not covered: {count(len(report.uncovered), 'file')}.")
    return "\n".join(lines)[:1350] + f"\nReport: {path}"


def digest(report: Report, path: str) -> str:
    return in_brief(report, path)
