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
_SHORTEST_PART = 40  # characters of a fix or a reason that are worth showing
_SCREEN_DIFF_LINES = 80


def verdict_line(report: Report) -> str:
    """Returns the verdict in words, or "" if the report has none."""
    return wording.verdict(report)


def filled(template: str, report: Report, **values: object) -> str:
    """Fills a template of the report. The text is safe to print and to save."""
    values.update(report=report, proof=report.proof, headline=headline(report), words=wording, sweep=behaviour)
    text = fill(_TEMPLATES / template, **values)
    # JSON can carry half of a surrogate pair, which no UTF-8 file can.
    return printable(text).encode("utf-8", "replace").decode()


def markdown(report: Report) -> str:
    """Returns the whole report, as it is saved."""
    return filled("report.md.j2", report, on_screen=False, with_output=True)


def for_screen(report: Report, path: str, spent: str) -> str:
    """Returns Markdown that ends with the answer, and leaves the account of the run to the saved report at `path`."""
    last_lines = {"path": path, "spent": spent, "gist": gist(report)}
    by_file = diffs.by_file(report.proof.diff, _SCREEN_DIFF_LINES)
    return filled("report.md.j2", report, on_screen=True, with_output=False, by_file=by_file, **last_lines).rstrip()


def plain(report: Report) -> str:
    """Returns the report for a screen that draws no Markdown. The commands' output stays in the saved one."""
    return plain_text(filled("report.md.j2", report, on_screen=False, with_output=False))


def in_brief(report: Report, path: str) -> str:
    """Returns what the lead says last, in under 1,500 characters."""
    fixes = [
        f"Fix: {one_line(finding.fix or finding.title, 120)} ({one_line(finding.where, 60)})"
        for finding in report.fixes[:_BRIEF_FIXES]
    ]
    return _fitted(report, fixes, len(report.fixes), ("more fix", "more fixes"), path)


def digest(report: Report, path: str) -> str:
    """Returns what the session's model is told, in under 1,500 characters. Findings keep the report's numbers."""
    shown = report.findings[:_DIGEST_FINDINGS]
    room = _BRIEF_LENGTH - len(_fitted(report, [], len(report.findings), ("more finding", "more findings"), path))
    width = max(130, room // max(1, len(shown)) - 1)
    entries = [_entry(number, finding, width) for number, finding in enumerate(shown, 1)]
    return _fitted(report, entries, len(report.findings), ("more finding", "more findings"), path)


def _entry(number: int, finding: Finding, width: int) -> str:
    about = ", ".join([finding.severity, finding.standing, one_line(finding.where, 60), f"id {one_line(finding.id)}"])
    entry = f"{number}. {one_line(finding.title, max(50, width // 3))} ({about})"
    room = width - len(entry) - len(" Fix:  Why: ")
    if room < _SHORTEST_PART:
        return entry
    fix_room = room
    if finding.detail:
        fix_room = max(_SHORTEST_PART, room // 2)
    fix = one_line(finding.fix, fix_room)
    if fix:
        entry += f" Fix: {fix}"
    room -= len(fix)
    why = one_line(finding.detail, room) if room >= _SHORTEST_PART else ""
    if why:
        entry += f" Why: {why}"
    return entry


def _fitted(report: Report, entries: list[str], total: int, noun: tuple[str, str], path: str) -> str:
    """Returns the answer, as many entries as there is room for, and where to read on."""
    answer = _answer(report)
    closing = _closing(report, path)
    for kept in range(len(entries), -1, -1):
        rest = entries[:kept]
        if total > kept:
            rest.append(f"And {count(total - kept, *noun)}.")
        rest += closing
        text = "\n".join(answer + rest)
        if len(text) <= _BRIEF_LENGTH:
            return text
    end = "\n" + "\n".join(rest)
    return text[: max(0, _BRIEF_LENGTH - len(end))] + end


def _closing(report: Report, path: str) -> list[str]:
    lines = []
    if report.refuted:
        lines.append(f"Refuted: {count(len(report.refuted), 'claim')}.")
    if report.unverified:
        lines.append(f"Unverified: {count(len(report.unverified), 'claim')}.")
    if report.uncovered:
        lines.append(f"Not covered: {count(len(report.uncovered), 'file')}.")
    return [*lines, f"Report: {path}"]


def _answer(report: Report) -> list[str]:
    return [*_result_lines(report), *_cause_lines(report), *_change_lines(report), *_gate_lines(report)]


def _result_lines(report: Report) -> list[str]:
    lines = []
    top = headline(report)
    if top:
        lines.append(one_line(top.text, 300))
    if report.proof.open:
        objections = "; ".join(f"{objection.title} ({objection.kind})" for objection in report.proof.open)
        lines.append(one_line(f"Still open: {objections}", 200))
    if report.missing:
        lines.append(one_line(f"Incomplete: {'; '.join(report.missing)}", 200))
    return lines


def _cause_lines(report: Report) -> list[str]:
    """Returns the line with the cause, or with the best that stands in its place, if anything does."""
    if report.proof.bugs:
        bugs = "; ".join(f"{one_line(bug.bug, 40)}: {bug.state}" for bug in report.proof.bugs)
        return [one_line(f"Bugs: {bugs}", 600)]
    if report.root_cause:
        return [f"Root cause: {one_line(report.root_cause, 400)}"]
    if report.summary:
        return [one_line(report.summary, 400)]
    notes = [f"{step.id}: {step.note}" for step in report.steps if step.state == "done"]
    if notes and report.written is None and not report.proof.own_tests:
        return [one_line(" ".join(notes), 400)]
    return []


def _change_lines(report: Report) -> list[str]:
    proof = report.proof
    lines = []
    if proof.behaviour:
        lines.append(f"Sweep: {behaviour.headline(proof.behaviour)}")
    if proof.introduced_by:
        lines.append(f"Introduced by {one_line(proof.introduced_by)[:12]}.")
    if proof.patch:
        lines.append(f"To apply the patch: bee-team apply {one_line(report.run)}")
    if report.written is not None:
        changed = one_line(", ".join(path for path, _, _ in report.written), 200)
        lines.append(f"Changed, not committed: {changed or 'nothing'}")
    return lines


def _gate_lines(report: Report) -> list[str]:
    lines = []
    if report.checks:
        outcomes = [f"{label}: {wording.outcome(result)}" for label, result in report.checks.items()]
        lines.append(one_line(". ".join(outcomes), 300))
    suites: list[SuiteResult] = [*report.proof.suites, *report.checks.values()]
    asides = dict.fromkeys(aside for suite in suites for aside in wording.asides(suite))
    if asides:
        lines.append(one_line(" ".join(asides), 300))
    if report.gates:
        states = ", ".join(f"{name} {gate['state']}" for name, gate in report.gates.items())
        lines.append(one_line(f"Gates: {states}", 100))
    return lines
