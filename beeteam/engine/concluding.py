"""Writes the report of a run whose steps are all settled."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.engine.changes import note_changes
from beeteam.engine.live import LiveRun
from beeteam.evidence import render
from beeteam.evidence.checks import check_observations
from beeteam.evidence.handoff import Handoff
from beeteam.evidence.observations import Call
from beeteam.evidence.report import Report, build
from beeteam.store import files, metrics


def conclude(live: LiveRun, calls: Sequence[Call]) -> Report:
    """`calls` are the tool calls in the workers' transcripts."""
    note_changes(live)
    done = [name for name, progress in live.run.steps.items() if progress.state == "done"]
    handoffs = {name: Handoff.model_validate(live.folder.load(f"handoffs/{name}")) for name in done}
    for handoff in handoffs.values():
        check_observations(handoff.findings, calls)
    report = build(live.run, handoffs)
    live.folder.save("report", report.model_dump())
    files.replace(live.folder.report, render.markdown(report).encode("utf-8", "replace"))
    _log(live, report.result)
    live.record("finished", result=report.result)
    return report


def _log(live: LiveRun, result: str) -> None:
    run = live.run
    size = sum(worker.step in run.steps for worker in run.workers.values())
    metrics.append(
        live.root,
        command=run.plan.name,
        team_size=size if run.seat.session else sum(progress.state == "done" for progress in run.steps.values()),
        result="degraded" if result == "success" and run.settings.skills == "none" else result,
        tokens_estimated=run.settings.estimate,
        extra={"run": run.name, "backend": run.seat.backend, "skills": run.settings.skills},
    )
