"""Writes the report of a run whose steps are all settled."""

from __future__ import annotations

import dataclasses

from beeteam.engine.budget import measure
from beeteam.engine.changes import note_changes
from beeteam.engine.driver import Witness
from beeteam.engine.stored_handoffs import check_again
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.checks import check_observations
from beeteam.repo import checkpoints
from beeteam.report import render
from beeteam.report.excerpts import excerpts
from beeteam.report.model import Check, Report, Usage, build
from beeteam.run.events.course import Damaged
from beeteam.store import files, metrics
from beeteam.store.runs import RunFolder


def write_report(live: LiveRun, witness: Witness) -> Report:
    """A stored file that cannot be read is put aside, and the report says that it is incomplete."""
    for name in live.folder.put_unreadable_aside():
        live.record(Damaged(f"its file {name} could not be read"))
    if live.folder.load("tree") is not None:
        note_changes(live)
    handoffs = check_again(live)
    findings = [finding for handoff in handoffs.values() for finding in handoff.findings]
    needed = live.run.recipe.scope.shares or any(item.path is None for f in findings for item in f.evidence)
    calls = witness.tool_calls(live.run) if needed and live.run.workers else None
    check_observations(findings, calls or [])
    spent = measure(live.folder, live.run)
    report = build(live.run, handoffs, Usage(budget=live.run.settings.budget, **dataclasses.asdict(spent)), calls)
    report.excerpts = excerpts([*report.fixes, *report.follow_ups, *report.set_aside], live.sources)
    if live.run.has_writers:
        before = live.folder.load("checkpoint")
        report.written = checkpoints.summary(live.base, before) if before else None
        report.checks = {label: Check(**ran) for label, ran in (live.folder.load("checks") or {}).items()}
    report.missing[:0] = live.run.damage
    live.folder.save("report", report.model_dump())
    files.replace(live.folder.report, render.markdown(report).encode("utf-8", "replace"))
    _log(live, report.result, spent.tokens)
    return report


def _log(live: LiveRun, result: str, measured: int) -> None:
    run = live.run
    size = sum(worker.step in run.steps for worker in run.workers.values())
    metrics.append(
        live.root,
        command=run.recipe.name,
        team_size=size if run.session.id else sum(map(run.handed_off, run.steps)),
        result="degraded" if result == "success" and run.settings.skills == "none" else result,
        tokens_estimated=run.settings.estimate,
        extra={
            "run": run.name,
            "backend": run.session.backend,
            "skills": run.settings.skills,
            "tokens_measured": measured,
        },
    )


def stored_report(folder: RunFolder) -> Report:
    if not (stored := folder.load("report")):
        raise Refusal(
            f"{folder.path / 'report.json'} is gone. If report.md is still there: bee-team report --format md"
        )
    return Report.model_validate(stored)
