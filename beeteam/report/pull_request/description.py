"""The title and the body of a pull request that carries a run's patch. Only `issues` can close or link anything."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.report import behaviour, wording
from beeteam.report.model import Report
from beeteam.report.proof import Proof
from beeteam.report.pull_request.comments import inert, inert_title, passage
from beeteam.text import code_span, count, one_line

_MAX_BODY = 60_000  # GitHub takes 65,536 characters.
_MAX_FILES, _MAX_SECTION = 30, 8000


def title(subjects: Sequence[str]) -> str:
    """Returns the subject of the first commit, and counts any others."""
    more = f" (and {count(len(subjects) - 1, 'more fix', 'more fixes')})" if subjects[1:] else ""
    return inert_title(subjects[0] + more)


def body(report: Report, issues: Sequence[str], files: Sequence[tuple[str, int, int]], *, other_patch: str = "") -> str:
    """`files` has each changed path, with the lines added and removed.

    `other_patch` describes the run's second patch, if that is the one. The report's details are of the first.
    """
    parts = [f"Fixes {issue}" for issue in issues]
    parts += ["## Cause", *_cause(report), "## Proof"]
    parts.append(f"**{report.proof.state.capitalize()}.** {inert(other_patch or wording.why(report))}")
    if not other_patch:
        parts.append(_proof(report.proof))
    parts += ["## What changed", _files(files)]
    if report.proof.behaviour and not other_patch:
        parts += _behaviour(report.proof.behaviour)
    parts = [part for part in parts if part]
    while sum(len(part) + 2 for part in parts) > _MAX_BODY:
        parts.pop()
    return "\n\n".join([*parts, "---", "A model wrote this patch. bee-team ran each check above, and made this text."])


def _cause(report: Report) -> list[str]:
    fixed = [bug for bug in report.proof.bugs if bug.state == "proved"]
    if fixed:
        return ["\n".join(f"- {inert(bug.bug, 200)}: {inert(bug.cause, 500)}" for bug in fixed)]
    return [f"Symptom: {inert(report.task, 500)}", inert(report.root_cause) or "Not established."]


def _proof(proof: Proof) -> str:
    lines = [f"{code_span(one_line(c.command, 300))}: {inert(wording.before_and_after(c), 400)}" for c in proof.checks]
    lines += [f"The suite, {code_span(one.command)}: {inert(wording.suite(one), 600)}" for one in proof.suites]
    lines += [f"{code_span(one.command)} {inert(wording.lint(one), 400)}" for one in proof.lints]
    lines += [f"**Open {one.kind}:** {inert(one.title, 300)}" for one in proof.open]
    lines += [f"**Declined {one.kind}:** {inert(one.title, 300)} ({inert(one.reason, 300)})" for one in proof.declined]
    return "\n".join(f"- {line}" for line in lines)


def _behaviour(swept: Behaviour) -> list[str]:
    parts = [behaviour.headline(swept)]
    for section in behaviour.sections(swept):
        parts += [section.heading, passage(section.text, _MAX_SECTION)]
    return [*parts, *map(inert, behaviour.asides(swept))]


def _files(files: Sequence[tuple[str, int, int]]) -> str:
    lines = [f"- {code_span(path)}: +{added} -{removed}" for path, added, removed in files[:_MAX_FILES]]
    if len(files) > _MAX_FILES:
        lines.append(f"- and {count(len(files) - _MAX_FILES, 'more file')}")
    return "\n".join(lines)
