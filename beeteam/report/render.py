"""A report as Markdown, as plain text, and in brief."""

from __future__ import annotations

from pathlib import Path

from beeteam.evidence.handoff import Finding
from beeteam.report import behaviour, diffs, wording
from beeteam.report.headline import gist, headline
from beeteam.report.model import Report
from beeteam.report.plain_text import plain_text
from beeteam.report.proof import SuiteResult
from beeteam.templating import fill
from beeteam.text import count, one_line, printable

_TEMPLATES = Path(__file__).parent / "templates"
_BRIEF_LENGTH = 1490
_BRIEF_FIXES = 4
_DIGEST_FINDINGS = 10
_SCREEN_DIFF_LINES = 80


def verdict_line(report: Report) -> str:
    return wording.verdict(report)


def filled(template: str, report: Report, **values: object) -> str:
    values.update(report=report, proof=report.proof, headline=headline(report), words=wording, sweep=behaviour)
    text = fill(_TEMPLATES / template, **values)
    # JSON can carry half of a surrogate pair, which no UTF-8 file can.
    return printable(text).encode("utf-8", "replace").decode()


def markdown(report: Report) -> str:
    """The whole report, as it is saved."""
    return filled("report.md.j2", report, on_screen=False, with_output=True)


def for_screen(report: Report, path: str, spent: str) -> str:
    """Markdown that ends with the answer, and leaves the account of the run to the saved report at `path`."""
    last_lines = {"path": path, "spent": spent, "gist": gist(report)}
    by_file = diffs.by_file(report.proof.diff, _SCREEN_DIFF_LINES)
    return filled("report.md.j2", report, on_screen=True, with_output=False, by_file=by_file, **last_lines).rstrip()


def plain(report: Report) -> str:
    """The report for a screen that draws no Markdown. What the engine's commands printed stays in the saved one."""
    return plain_text(filled("report.md.j2", report, on_screen=False, with_output=False))


def in_brief(report: Report, path: str) -> str:
    """What the lead says last, in under 1,500 characters."""
    fixes = [f"Fix: {one_line(f.fix or f.title, 120)} ({one_line(f.where, 60)})" for f in report.fixes[:_BRIEF_FIXES]]
    return _fitted(report, fixes, len(report.fixes), ("more fix", "more fixes"), path)


def digest(report: Report, path: str) -> str:
    """What the session's model is told, in under 1,500 characters. The findings have their numbers from the report."""
    shown = report.findings[:_DIGEST_FINDINGS]
    room = _BRIEF_LENGTH - len(_fitted(report, [], len(report.findings), ("more finding", "more findings"), path))
    width = max(130, room // max(1, len(shown)) - 1)
    entries = [_entry(number, finding, width) for number, finding in enumerate(shown, 1)]
    return _fitted(report, entries, len(report.findings), ("more finding", "more findings"), path)


def _entry(number: int, finding: Finding, width: int) -> str:
    about = ", ".join([finding.severity, finding.standing, one_line(finding.where, 60), f"id {one_line(finding.id)}"])
    head = f"{number}. {one_line(finding.title, max(50, width // 3))} ({about})"
    room = width - len(head) - len(" Fix:  Why: ")
    fix = one_line(finding.fix, max(40, room // 2) if finding.detail else room) if room >= 40 else ""
    why = one_line(finding.detail, room - len(fix)) if room - len(fix) >= 40 else ""
    return " ".join(filter(None, [head, fix and f"Fix: {fix}", why and f"Why: {why}"]))


def _fitted(report: Report, entries: list[str], total: int, noun: tuple[str, str], path: str) -> str:
    """The answer, as many entries as there is room for, and where to read on."""
    closing = [
        *([f"Refuted: {count(len(report.refuted), 'claim')}."] if report.refuted else []),
        *([f"Unverified: {count(len(report.unverified), 'claim')}."] if report.unverified else []),
        *([f"Not covered: {count(len(report.uncovered), 'file')}."] if report.uncovered else []),
        f"Report: {path}",
    ]
    for kept in range(len(entries), -1, -1):
        rest = [*entries[:kept], *([f"And {count(total - kept, *noun)}."] if total > kept else []), *closing]
        text = "\n".join([*_answer(report), *rest])
        if len(text) <= _BRIEF_LENGTH:
            return text
    end = "\n" + "\n".join(rest)
    return text[: max(0, _BRIEF_LENGTH - len(end))] + end


def _answer(report: Report) -> list[str]:
    proof, lines = report.proof, []
    top = headline(report)
    if top:
        lines.append(one_line(top.text, 300))
    if proof.open:
        lines.append(one_line("Still open: " + "; ".join(f"{one.title} ({one.kind})" for one in proof.open), 200))
    if report.missing:
        lines.append(one_line(f"Incomplete: {'; '.join(report.missing)}", 200))
    if proof.bugs:
        lines.append(one_line("Bugs: " + "; ".join(f"{one_line(b.bug, 40)}: {b.state}" for b in proof.bugs), 600))
    elif report.root_cause:
        lines.append(f"Root cause: {one_line(report.root_cause, 400)}")
    elif report.summary:
        lines.append(one_line(report.summary, 400))
    elif report.written is None and (done := [f"{s.id}: {s.note}" for s in report.steps if s.state == "done"]):
        lines.append(one_line(" ".join(done), 400))
    if proof.behaviour:
        lines.append(f"Sweep: {behaviour.headline(proof.behaviour)}")
    if proof.introduced_by:
        lines.append(f"Introduced by {one_line(proof.introduced_by)[:12]}.")
    if proof.patch:
        lines.append(f"To apply the patch: bee-team apply {one_line(report.run)}")
    if report.written is not None:
        changed = one_line(", ".join(path for path, _, _ in report.written), 200)
        lines.append(f"Changed, not committed: {changed or 'nothing'}")
    if report.checks:
        lines.append(one_line(". ".join(f"{label}: {wording.outcome(c)}" for label, c in report.checks.items()), 300))
    suites: list[SuiteResult] = [*proof.suites, *report.checks.values()]
    if asides := dict.fromkeys(aside for suite in suites for aside in wording.asides(suite)):
        lines.append(one_line(" ".join(asides), 300))
    if report.gates:
        lines.append(one_line("Gates: " + ", ".join(f"{name} {g['state']}" for name, g in report.gates.items()), 100))
    return lines
