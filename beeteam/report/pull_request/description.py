"""The title and the body of a pull request that carries a run's patch. Only `issues` can close or link anything."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.report import wording
from beeteam.report.model import Report
from beeteam.report.proof import Proof
from beeteam.report.pull_request.comments import behaviour_parts, inert, inert_title
from beeteam.text import code_span, count, one_line

_MAX_BODY = 60_000  # GitHub takes 65,536 characters.
_MAX_FILES = 30
_MAX_SECTION = 8000


def title(subjects: Sequence[str]) -> str:
    """Returns the subject of the first commit, and counts any others."""
    text = subjects[0]
    if len(subjects) > 1:
        text += f" (and {count(len(subjects) - 1, 'more fix', 'more fixes')})"
    return inert_title(text)


def body(report: Report, issues: Sequence[str], files: Sequence[tuple[str, int, int]], *, other_patch: str = "") -> str:
    """Returns the pull request's body. `files` has each changed path, with the lines added and removed.

    `other_patch` describes the run's second patch, if that is the one. The report's details are of the first.
    """
    parts = [f"Fixes {issue}" for issue in issues]
    parts += ["## Cause", *_cause(report), "## Proof"]
    parts.append(f"**{report.proof.state.capitalize()}.** {inert(other_patch or wording.why(report))}")
    if not other_patch:
        parts.append(_proof(report.proof))
    parts += ["## What changed", _files(files)]
    if report.proof.behaviour and not other_patch:
        parts += behaviour_parts(report.proof.behaviour, _MAX_SECTION)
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
    lines = []
    for check in proof.checks:
        lines.append(f"{code_span(one_line(check.command, 300))}: {inert(wording.before_and_after(check), 400)}")
    lines += [f"The suite, {code_span(suite.command)}: {inert(wording.suite(suite), 600)}" for suite in proof.suites]
    lines += [f"{code_span(lint.command)} {inert(wording.lint(lint), 400)}" for lint in proof.lints]
    lines += [f"**Open {objection.kind}:** {inert(objection.title, 300)}" for objection in proof.open]
    for objection in proof.declined:
        lines.append(f"**Declined {objection.kind}:** {inert(objection.title, 300)} ({inert(objection.reason, 300)})")
    return "\n".join(f"- {line}" for line in lines)


def _files(files: Sequence[tuple[str, int, int]]) -> str:
    lines = [f"- {code_span(path)}: +{added} -{removed}" for path, added, removed in files[:_MAX_FILES]]
    if len(files) > _MAX_FILES:
        lines.append(f"- and {count(len(files) - _MAX_FILES, 'more file')}")
    return "\n".join(lines)
