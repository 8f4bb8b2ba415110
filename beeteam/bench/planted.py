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
    trial = PlantedScore(case=source.name, mode=mode, has_bug=bool(case.causes))
    with tempfile.TemporaryDirectory(prefix="bee-bench-") as place:
        project = import_planted(source / "project", Path(place, "project").resolve())
        started = time.monotonic()
        try:
            findings = _team(session, project, case, tell) if mode == "team" else _plain(session, project, case)
            scored = score(findings, case.causes)
            trial.cause_found, trial.false_findings = scored.cause_found, scored.false_findings
        except Refusal as error:
            trial.error = one_line(str(error), 500)
        trial.seconds, trial.tokens = round(time.monotonic() - started, 1), session.tokens()
    return trial


def _team(
    session: headless.HeadlessClient, project: Path, case: PlantedCase, tell: Callable[[str], None]
) -> list[Finding]:
    report = headless.run_team(session, project, "team:debug", Request(task=case.symptom, accept_cost=True), tell)
    if missing := gaps(report):
        raise Refusal(f"Incomplete: {'; '.join(missing)}")
    return [*report.fixes, *(doubt.finding for doubt in report.unverified if not doubt.finding_stands)]


def _plain(session: headless.HeadlessClient, project: Path, case: PlantedCase) -> list[Finding]:
    findings = read_findings(arms.ask(session, project, prompts.find_cause(case.symptom)))
    verify_citations(findings, Sources(project))
    return findings


def totals(trials: list[PlantedScore]) -> dict[str, dict[str, Any]]:
    return {mode: _total([t for t in trials if t.mode == mode]) for mode in dict.fromkeys(t.mode for t in trials)}


def _total(trials: list[PlantedScore]) -> dict[str, Any]:
    return {
        "bugs": sum(trial.has_bug for trial in trials),
        "causes_found": sum(bool(trial.cause_found) for trial in trials),
        "false_findings": sum(trial.false_findings or 0 for trial in trials),
        "errors": sum(bool(trial.error) for trial in trials),
        "tokens": sum(trial.tokens or 0 for trial in trials),
        "seconds": round(sum(trial.seconds for trial in trials), 1),
    }


def text(trials: list[PlantedScore]) -> str:
    rows: list[tuple[str, ...]] = [("case", "mode", "cause", "false", "tokens", "time", "")]
    for trial in trials:
        cause = "error" if trial.error else "found" if trial.cause_found else "missed" if trial.has_bug else "no bug"
        numbers = ("-" if number is None else f"{number:,}" for number in (trial.false_findings, trial.tokens))
        rows.append((trial.case, trial.mode, cause, *numbers, duration(trial.seconds), trial.error or ""))
    for mode, total in totals(trials).items():
        found, errors = f"{total['causes_found']} of {total['bugs']}", count(total["errors"], "error")
        spent = (f"{total['tokens']:,}", duration(total["seconds"]))
        rows.append(("all", mode, found, str(total["false_findings"]), *spent, errors))
    return table(rows)
