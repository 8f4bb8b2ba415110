"""Writes the report of a run whose steps are all settled."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence

from beeteam.engine import changes, work_copies
from beeteam.engine.driver import Witness
from beeteam.engine.finishing import proving
from beeteam.engine.handoffs.sources import sources_for
from beeteam.engine.handoffs.stored_handoffs import check_again
from beeteam.engine.referee import gates
from beeteam.engine.states import States
from beeteam.engine.supervision.budget import measure
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding, Handoff
from beeteam.evidence.observations import Call
from beeteam.evidence.verifying import verify_observations
from beeteam.report import render
from beeteam.report.building import build
from beeteam.report.excerpts import excerpts
from beeteam.report.model import Report, Usage
from beeteam.report.outcome import with_gaps
from beeteam.report.pull_request.follow_up import settle
from beeteam.report.report_file import REPORT
from beeteam.run import estimate
from beeteam.run.events.course import Damaged
from beeteam.store import files, metrics, side_files
from beeteam.store.runs import RunFolder


def write_report(live: LiveRun, witness: Witness) -> Report:
    """Builds, stores and returns the report. A file that cannot be read is put aside, and counts as a gap."""
    for name in live.folder.put_unreadable_aside():
        live.record(Damaged(f"its file {name} could not be read"))
    if side_files.START_STAMPS.read(live.folder) is not None:
        changes.note_changes(live)
    handoffs = check_again(live)
    calls = _look_up_observations(live, witness, handoffs)
    run = live.run
    spent = measure(live.folder, live.run)
    proved = proving.gather(live, handoffs)
    usage = Usage(budget=run.settings.budget, **dataclasses.asdict(spent))
    report = build(run, handoffs, usage, calls, proof=proved.proof, results=proved.results, notes=run.notes)
    report = _settled(live, with_gaps(report, [*run.damage, *proved.gaps]), proved.reruns)
    report.excerpts = excerpts([*report.findings, *report.set_aside], sources_for(live.folder, run))
    if run.has_writers:
        report.written = changes.written(live)
    report.proof.checks += proved.loose_checks
    if proved.proof is None:
        report.proof.behaviour = proved.behaviour
        report.proof.unswept = list(proved.unswept)
    report.checks = gates.kept(live.folder)
    report.not_in_patch = work_copies.left_out_of_patches(live.folder, run)
    REPORT.write(live.folder, report)
    files.replace(live.folder.report, render.markdown(report).encode("utf-8", "replace"))
    if run.recipe.has_workers(run.forced):
        _log(live, report.result, spent.tokens)
    return report


def _look_up_observations(live: LiveRun, witness: Witness, handoffs: Mapping[str, Handoff]) -> Sequence[Call] | None:
    """Compares the output that findings cite with what workers really ran. Returns those calls, if they were read."""
    findings = [finding for handoff in handoffs.values() for finding in handoff.findings]
    cites_output = any(item.path is None for finding in findings for item in finding.evidence)
    calls = None
    if live.run.workers and (cites_output or live.run.recipe.scope.shares):
        calls = witness.tool_calls(live.run)
    verify_observations(findings, calls or [])
    return calls


def _settled(live: LiveRun, report: Report, reruns: dict[str, bool]) -> Report:
    """Returns the report with its findings compared to an earlier review's, and without the dismissed ones."""
    states = States(live.folder, live.run)

    def read(path: str) -> bytes | None:
        if live.run.recipe.on_change and live.run.head and side_files.START_SNAPSHOT.read(live.folder):
            return states.snapshots.read(states.reviewed(), path)
        file = live.base / path
        return file.read_bytes() if file.is_file() else None

    def check_files(finding: Finding) -> dict[str, bytes]:
        claims = [claim for claim in live.run.claims if claim.finding == finding.id][-1:]
        return {path: states.snapshots.read(claim.source, path) or b"" for claim in claims for path in claim.files}

    return settle(live.folder, live.run, report, read=read, reruns=reruns, check_files=check_files)


def _log(live: LiveRun, result: str, measured: int) -> None:
    run = live.run
    if run.session.id:
        workers = sum(worker.step in run.steps for worker in run.workers.values())
    else:
        workers = sum(map(run.handed_off, run.steps))
    if result == "success" and run.settings.skills == "none":
        result = "degraded"
    metrics.append(
        live.root,
        command=run.recipe.name,
        team_size=run.settings.estimate // estimate.tokens(1, run.recipe.plan_approval),
        result=result,
        tokens_estimated=run.settings.estimate,
        extra={
            "run": run.name,
            "backend": run.session.backend,
            "skills": run.settings.skills,
            "tokens_measured": measured,
            "workers": workers,
        },
    )


def stored_report(folder: RunFolder) -> Report:
    """Returns the report of a run that has ended. Raises Refusal if it is gone or damaged."""
    with contextlib.suppress(ValueError):
        report = REPORT.read(folder)
        if report:
            return report
    raise Refusal(f"{REPORT.path(folder)} is gone or damaged. If report.md is there: bee-team report --format md")
