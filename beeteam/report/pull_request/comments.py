"""The words of a posted review. What a model or a user wrote links nothing, embeds nothing and notifies no one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from beeteam.evidence.handoff import Evidence, Finding
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.report import behaviour
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.report.pull_request.history import Remembered
from beeteam.report.render import verdict_line
from beeteam.text import code_span, count, fenced, one_line, printable

_MAX_PASSAGE = 2000
_MAX_FILE = 4000
_MAX_FILES = 3
_MAX_EVIDENCE = 3
_SIMPLE_CODE = re.compile(r"(?<![`\\])`[^`]+`(?!`)")
_ACTIVE = re.compile(r"[@#<>\[\]*~|\\&$`]|://|www\.|GH-\d|(?<!\w)_|_(?!\w)|:[\w+-]+:|^(?:[-+=]|\d+[.)])", re.IGNORECASE)
_STANDINGS = {
    "proved": "proved by its check",
    "older": "proved, and older than this change",
    "quoted": "cited, not run",
}
_KINDS = {"regression": "a proved regression", "new fault": "a proved fault in new code"}


def inert(text: str, limit: int = _MAX_PASSAGE) -> str:
    """Returns the text on one line: as it is if GitHub would act on nothing in it, and else as code."""
    line = one_line(text, limit)
    if _ACTIVE.search(_SIMPLE_CODE.sub("x", line)):
        return code_span(line)
    return line


def inert_title(text: str) -> str:
    """Returns the text as a title. That has no escapes, so a zero-width space breaks its mentions and references."""
    line = re.sub(r"(?i)@(?=\w)|(?:#|\bGH-|/issues/|/pull/)(?=\d)", "\\g<0>\u200b", text)
    return one_line(line.encode("utf-8", "replace").decode(), 200)


def passage(text: str, limit: int = _MAX_PASSAGE) -> str:
    """Returns the start of the text in a code fence."""
    shown = printable(text[:limit])
    if len(text) > limit:
        shown += "…"
    return fenced(shown)


def evidence_parts(item: Evidence) -> list[str]:
    """Returns two paragraphs: where the evidence is from, and what it shows."""
    where = code_span(one_line(item.where, 300))
    if item.path is None:
        return [f"Observed: {where}", passage(item.output)]
    return [f"In {where}", passage(item.quote)]


def behaviour_parts(swept: Behaviour, limit: int) -> list[str]:
    """Returns the paragraphs about a sweep, with at most `limit` characters of each section."""
    parts = [behaviour.headline(swept)]
    for section in behaviour.sections(swept):
        parts += [section.heading, passage(section.text, limit)]
    return [*parts, *map(inert, behaviour.asides(swept))]


def comment(remembered: Remembered, report: Report, *, inline: bool, suggest: bool = False) -> str:
    """Returns a finding in full. One that stands on its lines need not quote them."""
    finding = remembered.finding
    standing = _standing(finding, report)
    parts = [f"**{finding.severity.capitalize()}:** {inert(finding.title, 300)}", f"_{standing.capitalize()}._"]
    parts.append(inert(finding.detail))
    evidence = [item for item in finding.evidence if not item.problem]
    if not (inline and len(evidence) == 1):
        for item in evidence[:_MAX_EVIDENCE]:
            parts += evidence_parts(item)
    if finding.fix:
        parts.append(f"Fix: {inert(finding.fix)}")
    exact = printable(finding.suggestion).removesuffix("\n")
    if exact and len(exact) <= _MAX_FILE:
        parts.append(fenced(exact, "suggestion" if suggest else "text"))
    if finding.check:
        parts += ["To reproduce it:", fenced(printable(finding.check.command), "sh")]
        parts.append(f"That fails and {finding.check.symptom()} while the fault exists.")
        for path, text in list(remembered.files.items())[:_MAX_FILES]:
            name = code_span(one_line(path, 300))
            parts += ["<details><summary>A file of the check</summary>", name, passage(text, _MAX_FILE), "</details>"]
    parts.append(f"<sub>To silence it: {code_span(f'bee-team dismiss {finding.id}')}</sub>")
    return "\n\n".join(filter(None, parts))


def _standing(finding: Finding, report: Report) -> str:
    result = report.results.get(finding.id)
    if result and finding.standing == "proved" and result.kind in _KINDS:
        return _KINDS[result.kind]
    return _STANDINGS[finding.standing]


def summary(report: Report, outside: Sequence[Remembered], limit: int) -> str:
    """Returns the review's body, of at most `limit` characters. It tells `outside` in full, and lists the rest."""
    verdict = verdict_line(report)
    title = "### bee-team review"
    if verdict:
        title += f": {verdict}"
    parts = [title, inert(report.subject, 600)]
    missing = gaps(report)
    if missing:
        parts.append(f"**Incomplete:** {inert('; '.join(missing), 1000)}")
    parts.append(inert(report.summary))
    told_in_full = {remembered.finding.id for remembered in outside}
    brief = [finding for finding in report.findings if finding.id not in told_in_full]
    listed = {
        "New": [finding for finding in brief if finding.status == "new"],
        "Findings": [finding for finding in brief if not finding.status],
        "Still open": [finding for finding in brief if finding.status == "open"],
        "Fixed": report.fixed,
    }
    if not report.findings and not report.fixed:
        parts.append("No verified finding.")
    doubts = sum(not doubt.finding_stands for doubt in report.unverified)
    if doubts:
        parts.append(f"Not posted: {count(doubts, 'claim')} that could not be verified.")
    for heading, findings in listed.items():
        if findings:
            parts += [f"#### {heading}", *map(_item, findings)]
    if report.proof.behaviour is not None:
        parts += ["#### Behaviour", *behaviour_parts(report.proof.behaviour, _MAX_FILE)]
    if report.uncovered:
        names = ", ".join(f"{path} ({why})" for path, why in report.uncovered.items())
        parts.append(f"Not read: {code_span(one_line(names, 1500))}")
    return _fitted([part for part in parts if part], outside, report, limit)


def _fitted(parts: list[str], outside: Sequence[Remembered], report: Report, limit: int) -> str:
    """Joins the parts. Findings outside the diff are told in full while there is room, and then in a line each."""
    last_words = f"There is more than fits here. See: {code_span(f'bee-team report {report.run}')}"
    room = limit - len(last_words) - sum(len(part) + 2 for part in parts)
    if outside:
        parts.append("#### Outside the diff")
    room -= 30 + sum(len(_item(remembered.finding)) + 2 for remembered in outside)
    for remembered in outside:
        short = _item(remembered.finding)
        whole = f"{comment(remembered, report, inline=False)}\n\n---"
        extra = len(whole) - len(short)
        if extra <= room:
            room -= extra
            parts.append(whole)
        else:
            parts.append(short)
    while len("\n\n".join(parts)) > limit:
        parts[-2:] = [last_words]
    return "\n\n".join(parts).removesuffix("\n\n---")


def _item(finding: Finding) -> str:
    item = f"- {code_span(finding.id)} {finding.severity}"
    if finding.status:
        item += f" · {finding.status}"
    item += f": {inert(finding.title, 200)}"
    if finding.where:
        item += f" ({code_span(one_line(finding.where, 200))})"
    return item
