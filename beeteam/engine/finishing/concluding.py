"""Writes the report of a run whose steps are all settled."""

from __future__ import annotations

import contextlib
import dataclasses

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
from beeteam.evidence.checks import check_observations
from beeteam.evidence.handoff import Finding
from beeteam.report import render
from beeteam.report.excerpts import excerpts
from beeteam.report.model import Report, Usage, build
from beeteam.report.outcome import with_gaps
from beeteam.report.pull_request.follow_up import settle
from beeteam.report.report_file import REPORT
from beeteam.run import estimate
from beeteam.run.events.course import Damaged
from beeteam.store import files, metrics, side_files
from beeteam.store.runs import RunFolder


def write_report(live: LiveRun, witness: Witness) -> Report:
    """A stored file that cannot be read is put aside, and the report says that it is incomplete."""
    for name in live.folder.put_unreadable_aside():
        live.record(Damaged(f"its file {name} could not be read"))
    if side_files.START_STAMPS.read(live.folder) is not None:
        changes.note_changes(live)
    handoffs = check_again(live)
    findings = [finding for handoff in handoffs.values() for finding in handoff.findings]
    needed = live.run.recipe.scope.shares or any(item.path is None for f in findings for item in f.evidence)
    calls = witness.tool_calls(live.run) if needed and live.run.workers else None
    check_observations(findings, calls or [])
    run, spent, proved = live.run, measure(live.folder, live.run), proving.gather(live, handoffs)
    usage = Usage(budget=run.settings.budget, **dataclasses.asdict(spent))
    report = build(run, handoffs, usage, calls, proof=proved.proof, results=proved.results, notes=run.notes)
    report = _settled(live, with_gaps(report, [*run.damage, *proved.gaps]), proved.reruns)
    report.excerpts = excerpts([*report.findings, *report.set_aside], sources_for(live.folder, run))
    if run.has_writers:
        report.written = changes.written(live)
    report.proof.checks += proved.loose_checks
    if proved.proof is None:
        report.proof.behaviour, report.proof.unswept = proved.behaviour, list(proved.unswept)
    report.checks = gates.kept(live.folder)
    report.not_in_patch = work_copies.left_out_of_patches(live.folder, run)
    REPORT.write(live.folder, report)
    files.replace(live.folder.report, render.markdown(report).encode("utf-8", "replace"))
    if run.recipe.has_workers(run.forced):
        _log(live, report.result, spent.tokens)
    return report


def _settled(live: LiveRun, report: Report, reruns: dict[str, bool]) -> Report:
    """The report with its findings compared to those of an earlier review, and without the dismissed ones."""
    states = States(live.folder, live.run)

    def read(path: str) -> bytes | None:
        if live.run.recipe.on_change and live.run.head and side_files.START_SNAPSHOT.read(live.folder):
            return states.snapshots.read(states.reviewed(), path)
        return (live.base / path).read_bytes() if (live.base / path).is_file() else None

    def check_files(finding: Finding) -> dict[str, bytes]:
        claims = [claim for claim in live.run.claims if claim.finding == finding.id][-1:]
        return {path: states.snapshots.read(claim.source, path) or b"" for claim in claims for path in claim.files}

    return settle(live.folder, live.run, report, read=read, reruns=reruns, check_files=check_files)


def _log(live: LiveRun, result: str, measured: int) -> None:
    run = live.run
    started = sum(worker.step in run.steps for worker in run.workers.values())
    metrics.append(
        live.root,
        command=run.recipe.name,
        team_size=run.settings.estimate // estimate.tokens(1, run.recipe.plan_approval),
        result="degraded" if result == "success" and run.settings.skills == "none" else result,
        tokens_estimated=run.settings.estimate,
        extra={
            "run": run.name,
            "backend": run.session.backend,
            "skills": run.settings.skills,
            "tokens_measured": measured,
            "workers": started if run.session.id else sum(map(run.handed_off, run.steps)),
        },
    )


def stored_report(folder: RunFolder) -> Report:
    """Returns the report of a run that has ended. Raises Refusal if it is gone or damaged."""
    with contextlib.suppress(ValueError):
        report = REPORT.read(folder)
        if report:
            return report
    raise Refusal(f"{REPORT.path(folder)} is gone or damaged. If report.md is there: bee-team report --format md")
