"""A report as Markdown, as plain text, and in brief."""

from __future__ import annotations

from pathlib import Path

from beeteam.evidence.report import Report
from beeteam.templating import fill
from beeteam.text import count, one_line, printable

_TEMPLATES = Path(__file__).parent / "templates"
_BRIEF_FIXES = 4


def verdict_line(report: Report) -> str:
    if report.verdict == "fixes_required":
        return "fixes required" if report.fixes else "fixes required, but no critical fix is verified"
    if report.result != "success":
        return "none, since the run is incomplete"
    return "no fixes needed" if report.verdict else ""


def _filled(template: str, report: Report) -> str:
    return printable(fill(_TEMPLATES / template, report=report, verdict=verdict_line(report)))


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
    elif done := [f"{step.id}: {step.note}" for step in report.steps if step.state == "done"]:
        lines.append(one_line(" ".join(done), 400))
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
