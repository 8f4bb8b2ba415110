"""Writes the report of a run whose steps are all settled."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from beeteam.engine.budget import measure
from beeteam.engine.changes import note_changes
from beeteam.engine.handoff import check_again
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.checks import check_observations
from beeteam.evidence.observations import Call
from beeteam.repo import checkpoints
from beeteam.report import render
from beeteam.report.excerpts import excerpts
from beeteam.report.model import Check, Report, Usage, build
from beeteam.run.state import Run
from beeteam.store import files, metrics


def conclude(live: LiveRun, worker_calls: Callable[[Run], Sequence[Call]]) -> Report:
    """`worker_calls` reads the workers' transcripts, which is done only if a finding rests on one."""
    note_changes(live)
    handoffs = check_again(live)
    findings = [finding for handoff in handoffs.values() for finding in handoff.findings]
    needed = live.run.recipe.scope.shares or any(item.path is None for f in findings for item in f.evidence)
    calls = worker_calls(live.run) if needed and live.run.workers else None
    check_observations(findings, calls or [])
    spent = measure(live.folder, live.run)
    report = build(live.run, handoffs, Usage(budget=live.run.settings.budget, **dataclasses.asdict(spent)), calls)
    report.excerpts = excerpts([*report.fixes, *report.follow_ups, *report.set_aside], live.sources)
    if live.run.has_writers:
        before = live.folder.load("checkpoint")
        report.written = checkpoints.summary(live.base, before) if before else None
        report.checks = {label: Check(**ran) for label, ran in (live.folder.load("checks") or {}).items()}
    live.folder.save("report", report.model_dump())
    files.replace(live.folder.report, render.markdown(report).encode("utf-8", "replace"))
    _log(live, report.result, spent.tokens)
    live.record("finished", result=report.result)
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
