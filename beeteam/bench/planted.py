"""The quick set: planted bugs, put to the debug team and to one plain prompt."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Optional

from pydantic import BaseModel

from beeteam.bench import arms, prompts
from beeteam.bench.attempts import read_findings
from beeteam.bench.cases import PlantedCase
from beeteam.bench.projects import import_planted
from beeteam.bench.scoring import score
from beeteam.claude import headless
from beeteam.engine.starting.request import Request
from beeteam.errors import Refusal
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding
from beeteam.evidence.verifying import verify_citations
from beeteam.report.outcome import gaps
from beeteam.text import count, duration, one_line, table


class PlantedScore(BaseModel):
    """One case in one mode. With an error it has no score."""

    case: str
    mode: str
    has_bug: bool
    cause_found: Optional[bool] = None
    false_findings: Optional[int] = None
    tokens: Optional[int] = None
    seconds: float = 0
    error: Optional[str] = None


def try_case(
    session: headless.HeadlessClient, source: Path, case: PlantedCase, mode: str, tell: Callable[[str], None]
) -> PlantedScore:
    """Puts a planted case to the debug team or to a plain prompt, and scores the findings."""
    result = PlantedScore(case=source.name, mode=mode, has_bug=bool(case.causes))
    with tempfile.TemporaryDirectory(prefix="bee-bench-") as place:
        project = import_planted(source / "project", Path(place, "project").resolve())
        started = time.monotonic()
        try:
            findings = _team(session, project, case, tell) if mode == "team" else _plain(session, project, case)
            scored = score(findings, case.causes)
            result.cause_found = scored.cause_found
            result.false_findings = scored.false_findings
        except Refusal as error:
            result.error = one_line(str(error), 500)
        result.seconds = round(time.monotonic() - started, 1)
        result.tokens = session.tokens()
    return result


def _team(
    session: headless.HeadlessClient, project: Path, case: PlantedCase, tell: Callable[[str], None]
) -> list[Finding]:
    report = headless.run_team(session, project, "team:debug", Request(task=case.symptom, accept_cost=True), tell)
    missing = gaps(report)
    if missing:
        raise Refusal(f"Incomplete: {'; '.join(missing)}")
    return [*report.fixes, *(doubt.finding for doubt in report.unverified if not doubt.finding_stands)]


def _plain(session: headless.HeadlessClient, project: Path, case: PlantedCase) -> list[Finding]:
    findings = read_findings(arms.ask(session, project, prompts.find_cause(case.symptom)))
    verify_citations(findings, Sources(project))
    return findings


def totals(results: list[PlantedScore]) -> dict[str, dict[str, Any]]:
    """Returns the sums of each mode."""
    by_mode: dict[str, list[PlantedScore]] = {}
    for result in results:
        by_mode.setdefault(result.mode, []).append(result)
    return {mode: _total(of_mode) for mode, of_mode in by_mode.items()}


def _total(results: list[PlantedScore]) -> dict[str, Any]:
    return {
        "bugs": sum(result.has_bug for result in results),
        "causes_found": sum(bool(result.cause_found) for result in results),
        "false_findings": sum(result.false_findings or 0 for result in results),
        "errors": sum(bool(result.error) for result in results),
        "tokens": sum(result.tokens or 0 for result in results),
        "seconds": round(sum(result.seconds for result in results), 1),
    }


def text(results: list[PlantedScore]) -> str:
    """Returns a table with a row for each case and mode, and one for each mode's sums."""
    rows: list[tuple[str, ...]] = [("case", "mode", "cause", "false", "tokens", "time", "")]
    for result in results:
        cause = _cause_text(result)
        numbers = ("-" if number is None else f"{number:,}" for number in (result.false_findings, result.tokens))
        rows.append((result.case, result.mode, cause, *numbers, duration(result.seconds), result.error or ""))
    for mode, total in totals(results).items():
        found = f"{total['causes_found']} of {total['bugs']}"
        errors = count(total["errors"], "error")
        spent = (f"{total['tokens']:,}", duration(total["seconds"]))
        rows.append(("all", mode, found, str(total["false_findings"]), *spent, errors))
    return table(rows)


def _cause_text(result: PlantedScore) -> str:
    if result.error:
        return "error"
    if result.cause_found:
        return "found"
    return "missed" if result.has_bug else "no bug"
