"""Adds what a lane's sweeps show to the verdict on its checks."""

from __future__ import annotations

from beeteam.engine.actions import conclusions
from beeteam.engine.actions.sweeps.results import SweepResult, result_of
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.engine.referee.running import Referee
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.proof.sweep import wording
from beeteam.proof.sweep.behaviour import ChangeKind, total
from beeteam.report.proof import FindingResult, Objection
from beeteam.run.subject import Subject
from beeteam.text import code_span, count, fenced, one_line

_DISPUTING = (
    "If what it calls broken is in fact right, leave the code and "
    'give "disputed": [{"id": "…", "reason": "…"}]. Its author then mends the sweep, or stands by it.'
)


def add_sweeps(referee: Referee, lane: str, verdict: LaneVerdict) -> list[SweepResult]:
    """Runs each sweep on what its step judges, and changes the verdict in place. A patch that fails is not swept."""
    run = referee.run
    results = []
    for step, progress in run.lane_sweeps(lane).items():
        if run.judges_users_change(step):
            results.append(result_of(referee, step, progress, referee.users_change()))
        elif verdict.holds_its_checks:
            patch = Subject(verdict.base, run.steps[verdict.solver].patch, verdict.solver)
            results.append(result_of(referee, step, progress, patch))
    for result in results:
        _add_regressions(verdict, lane, result)
    # Where a solver follows a review, the report is about its patch.
    of_patches = [result for result in results if not result.subject.is_users]
    reported = of_patches or results
    verdict.proof.behaviour = total([result.behaviour for result in reported if result.behaviour])
    verdict.proof.unswept = [
        f"The sweep of {result.step} counts for nothing: {one_line(str(result.failure), 500).rstrip('.')}."
        for result in reported
        if result.failure
    ]
    return results


def finding_id(kind: ChangeKind, lane: str) -> str:
    """Returns the id of the kind's finding. It names the lane, since two bugs' patches may break the same kind."""
    return f"{kind.id}-{lane}" if lane else kind.id


def _add_regressions(verdict: LaneVerdict, lane: str, result: SweepResult) -> None:
    for kind in result.mended:
        mended = FindingResult(standing="proved", kind="mended", finding=_finding(result, kind, lane))
        verdict.results.setdefault(finding_id(kind, lane), mended)
    kinds = result.kinds("regression")
    findings = [_finding(result, kind, lane) for kind in kinds]
    for finding in findings:
        verdict.results[finding.id] = FindingResult(standing="proved", kind="regression", finding=finding)
    if not findings or (result.subject.is_users and verdict.solver):
        return
    if result.subject.is_users:
        conclusions.from_findings(verdict)
        return
    conclusions.patch_regresses(verdict)
    verdict.proof.open += [Objection(id=fault.id, title=fault.title, kind="regression") for fault in findings]
    verdict.feedback = "\n\n".join(filter(None, [_feedback(result, kinds), verdict.feedback]))


def _finding(result: SweepResult, kind: ChangeKind, lane: str) -> Finding:
    title = f"{count(kind.count, 'input')} of the sweep, such as {one_line(kind.example.input, 80)}"
    return Finding(
        id=finding_id(kind, lane),
        title=f"{title}: {one_line(wording.about(kind), 200)}",
        severity="high",
        standing="proved",
        detail=kind.reason,
        evidence=[Evidence(command=result.progress.sweep.command, output=wording.examples(kind))],
    )


def _feedback(result: SweepResult, kinds: list[ChangeKind]) -> str:
    assert result.behaviour
    progress = result.progress
    lines = [
        f"Regression: the sweep {code_span(progress.sweep.command)} shows inputs that your patch breaks.",
        fenced("\n".join([wording.listing(kinds), *result.behaviour.notes])),
    ]
    if any(is_answered(result, kind) for kind in kinds):
        lines.append("Its author has read your dispute, and stands by the sweep.")
    else:
        lines.append(_DISPUTING)
    return "\n".join(lines)


def disputes_of(result: SweepResult, kind: ChangeKind) -> dict[str, str]:
    """Returns a solver's reasons against the kind, by the name under which each is asked."""
    disputes = result.progress.disputes.items()
    named = [(name, why) for name, why in disputes if name.partition("-")[0] == kind.id or name in kind.broken]
    return {f"dispute {name}": why for name, why in named}


def is_answered(result: SweepResult, kind: ChangeKind) -> bool:
    """Returns whether the author was given a dispute of the kind, which is still there."""
    return not result.progress.asked.isdisjoint(disputes_of(result, kind))
