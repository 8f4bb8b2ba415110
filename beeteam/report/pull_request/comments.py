"""The words of a posted review. What a model or a user wrote links nothing, embeds nothing and notifies no one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from beeteam.evidence.handoff import Finding
from beeteam.report import behaviour
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.report.pull_request.history import Remembered
from beeteam.report.render import verdict_line
from beeteam.text import code_span, count, fenced, one_line, printable

_MAX_PASSAGE, _MAX_FILE, _MAX_FILES, _MAX_EVIDENCE = 2000, 4000, 3, 3
_SIMPLE_CODE = re.compile(r"(?<![`\\])`[^`]+`(?!`)")
_ACTIVE = re.compile(r"[@#<>\[\]*~|\\&$`]|://|www\.|GH-\d|(?<!\w)_|_(?!\w)|:[\w+-]+:|^(?:[-+=]|\d+[.)])", re.IGNORECASE)
_STANDINGS = {
    "proved": "proved by its check",
    "older": "proved, and older than this change",
    "quoted": "cited, not run",
}
_KINDS = {"regression": "a proved regression", "new fault": "a proved fault in new code"}


def inert(text: str, limit: int = _MAX_PASSAGE) -> str:
    """One line, as it is if GitHub would act on nothing in it, and else as code."""
    line = one_line(text, limit)
    return code_span(line) if _ACTIVE.search(_SIMPLE_CODE.sub("x", line)) else line


def inert_title(text: str) -> str:
    """A title has no escapes, so a zero-width space breaks its mentions and references."""
    line = re.sub(r"(?i)@(?=\w)|(?:#|\bGH-|/issues/|/pull/)(?=\d)", "\\g<0>\u200b", text)
    return one_line(line.encode("utf-8", "replace").decode(), 200)


def passage(text: str, limit: int = _MAX_PASSAGE) -> str:
    return fenced(printable(text[:limit]) + ("…" if len(text) > limit else ""))


def comment(one: Remembered, report: Report, *, inline: bool, suggest: bool = False) -> str:
    """A finding in full. One that stands on its lines need not quote them."""
    finding = one.finding
    result = report.results.get(finding.id)
    standing = (
        _KINDS.get(result.kind if result and finding.standing == "proved" else "") or _STANDINGS[finding.standing]
    )
    parts = [f"**{finding.severity.capitalize()}:** {inert(finding.title, 300)}", f"_{standing.capitalize()}._"]
    parts.append(inert(finding.detail))
    evidence = [item for item in finding.evidence if not item.problem]
    for item in [] if inline and len(evidence) == 1 else evidence[:_MAX_EVIDENCE]:
        label, shown = ("Observed:", item.output) if item.path is None else ("In", item.quote)
        parts += [f"{label} {code_span(one_line(item.where, 300))}", passage(shown)]
    if finding.fix:
        parts.append(f"Fix: {inert(finding.fix)}")
    exact = printable(finding.suggestion).removesuffix("\n")
    if exact and len(exact) <= _MAX_FILE:
        parts.append(fenced(exact, "suggestion" if suggest else "text"))
    if finding.check:
        parts += ["To reproduce it:", fenced(printable(finding.check.command), "sh")]
        parts.append(f"That fails and {finding.check.symptom()} while the fault exists.")
        for path, text in list(one.files.items())[:_MAX_FILES]:
            name = code_span(one_line(path, 300))
            parts += ["<details><summary>A file of the check</summary>", name, passage(text, _MAX_FILE), "</details>"]
    parts.append(f"<sub>To silence it: {code_span(f'bee-team dismiss {finding.id}')}</sub>")
    return "\n\n".join(filter(None, parts))


def summary(report: Report, outside: Sequence[Remembered], limit: int) -> str:
    """The review's body, of at most `limit` characters. It tells `outside` in full, and lists the other findings."""
    verdict = verdict_line(report)
    parts = [f"### bee-team review{f': {verdict}' if verdict else ''}", inert(report.subject, 600)]
    if missing := gaps(report):
        parts.append(f"**Incomplete:** {inert('; '.join(missing), 1000)}")
    parts.append(inert(report.summary))
    brief = [finding for finding in report.findings if finding.id not in {one.finding.id for one in outside}]
    listed = {
        "New": [finding for finding in brief if finding.status == "new"],
        "Findings": [finding for finding in brief if not finding.status],
        "Still open": [finding for finding in brief if finding.status == "open"],
        "Fixed": report.fixed,
    }
    if not report.findings and not report.fixed:
        parts.append("No verified finding.")
    if doubts := sum(not doubt.finding_stands for doubt in report.unverified):
        parts.append(f"Not posted: {count(doubts, 'claim')} that could not be verified.")
    for heading, findings in listed.items():
        parts += [f"#### {heading}", *map(_item, findings)] if findings else []
    parts += _behaviour(report)
    if report.uncovered:
        names = ", ".join(f"{path} ({why})" for path, why in report.uncovered.items())
        parts.append(f"Not read: {code_span(one_line(names, 1500))}")
    return _fitted([part for part in parts if part], outside, report, limit)


def _behaviour(report: Report) -> list[str]:
    shown = report.proof.behaviour
    if shown is None:
        return []
    parts = ["#### Behaviour", behaviour.headline(shown)]
    for section in behaviour.sections(shown):
        parts += [section.heading, passage(section.text, _MAX_FILE)]
    return [*parts, *map(inert, behaviour.asides(shown))]


def _fitted(parts: list[str], outside: Sequence[Remembered], report: Report, limit: int) -> str:
    """Findings outside the diff are told in full while there is room, then in a line each, and then only counted."""
    last_words = f"There is more than fits here. See: {code_span(f'bee-team report {report.run}')}"
    room = limit - len(last_words) - sum(len(part) + 2 for part in parts)
    parts += ["#### Outside the diff"] if outside else []
    room -= 30 + sum(len(_item(one.finding)) + 2 for one in outside)
    for one in outside:
        short, whole = _item(one.finding), f"{comment(one, report, inline=False)}\n\n---"
        fits = len(whole) - len(short) <= room
        room -= len(whole) - len(short) if fits else 0
        parts.append(whole if fits else short)
    while len("\n\n".join(parts)) > limit:
        parts[-2:] = [last_words]
    return "\n\n".join(parts).removesuffix("\n\n---")


def _item(finding: Finding) -> str:
    where = f" ({code_span(one_line(finding.where, 200))})" if finding.where else ""
    status = f" · {finding.status}" if finding.status else ""
    return f"- {code_span(finding.id)} {finding.severity}{status}: {inert(finding.title, 200)}{where}"
