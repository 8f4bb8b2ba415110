"""Decides what a report says. `render` decides how it looks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from beeteam.evidence.handoff import Finding, Handoff, Hypothesis, Moment
from beeteam.evidence.merge import in_order
from beeteam.evidence.observations import Call
from beeteam.names import LEAD
from beeteam.report import findings as sorting
from beeteam.report import sections
from beeteam.report.advice import recommend
from beeteam.report.model import MessageLine, Report, StepLine, Usage
from beeteam.report.proof import FindingResult, Proof
from beeteam.run import schedule
from beeteam.run.flow import messaging
from beeteam.run.gates import review_gates
from beeteam.run.message import Message
from beeteam.run.state import Run


def build(
    run: Run,
    handoffs: Mapping[str, Handoff],
    usage: Usage,
    calls: Sequence[Call] | None,
    *,
    proof: Proof | None = None,
    results: Mapping[str, FindingResult] | None = None,
    notes: Sequence[str] = (),
) -> Report:
    """Builds the report of a run that has ended.

    The handoffs' citations and observations have been verified. `results` has what their checks showed.
    """
    results = results or {}
    latest_first = list(reversed(list(handoffs)))
    last = next((name for name in latest_first if run.steps[name].step.report), None)
    final = handoffs[last] if last else None
    sources = [final] if final else list(handoffs.values())
    findings = sorting.sort(handoffs, last, results)
    has_patch = bool(proof and proof.diff)
    asked = _asked_fields(run, has_patch=has_patch)
    documents = [handoff.document for handoff in sources if handoff.document]
    if documents and not final and run.has_writers:
        documents = []
    solvers = []
    if has_patch and not final:
        # A later attempt at a fix knows the cause better than an earlier one.
        solvers = [handoffs[name] for name in latest_first if "root_cause" in run.steps[name].step.returns]
    is_only_document = "document" in asked and not findings.standing
    report = Report(
        run=run.name,
        recipe=run.recipe.name,
        title=run.recipe.title or f"Team Report: {run.recipe.name}",
        task=run.task,
        task_name=run.recipe.task_name,
        result=schedule.outcome(run),
        verdict=None,
        missing=_missing(run),
        summary=final.summary if final else "",
        root_cause=_first([*solvers, *sources], "root_cause"),
        repro=_first([*sources, *reversed(list(handoffs.values()))], "repro"),
        cause_expected="root_cause" in asked,
        fixes=[finding for finding in findings.standing if finding.must_fix],
        follow_ups=[finding for finding in findings.standing if not finding.must_fix],
        unverified=findings.doubts,
        set_aside=findings.set_aside,
        recommendation=[],
        steps=[_step_line(run, name, handoffs.get(name)) for name in run.visible_steps if not run.children(name)],
        changes=run.changes,
        usage=usage,
        subject=run.recipe.scope.text,
        document="\n\n".join(documents),
        timeline=_timeline(final, handoffs) if "timeline" in asked else None,
        hypotheses=_hypotheses(final, handoffs) if "hypotheses" in asked else None,
        gates=review_gates(run),
        by_hand=not run.workers,
        uncovered=sections.uncovered(run, handoffs, calls),
        findings_expected="verdict" in asked or not (proof or is_only_document),
        proof=sorting.completed(proof, handoffs, results) if proof else Proof(),
        proof_expected=proof is not None,
        results={id: result.model_copy(update={"finding": None}) for id, result in results.items()},
        refuted=findings.refuted,
        mended=findings.mended,
        dropped={drop.id: drop.reason for drop in final.drop} if final else {},
        notes=list(notes),
        messages=_message_lines(message for message in run.messages if message.to == LEAD),
        unserved=_message_lines(messaging.unserved(run)),
    )
    report.verdict = _verdict(report, _claim(run, report, sources, findings), findings.unsettled)
    report.recommendation = recommend(report)
    return report


def _asked_fields(run: Run, *, has_patch: bool) -> set[str]:
    """Returns the fields that the steps were to hand off, each of which has a section."""
    steps = list(run.steps.values())
    if has_patch:  # A patch that was made without the specialists needs none of their sections.
        steps = [progress for progress in steps if progress.state != "skipped"]
    return {name for progress in steps for name in progress.step.returns}


def _message_lines(messages: Iterable[Message]) -> list[MessageLine]:
    return [MessageLine(sender=message.sender, to=message.to, text=message.text) for message in messages]


def with_findings(report: Report, findings: Sequence[Finding]) -> Report:
    """Returns the report with these verified findings in place of its own, and its verdict and advice to match."""
    ranked = in_order(findings)
    fixes = [finding for finding in ranked if finding.must_fix]
    follow_ups = [finding for finding in ranked if not finding.must_fix]
    changed = report.model_copy(update={"fixes": fixes, "follow_ups": follow_ups})
    kept = {finding.id for finding in ranked}
    gone = [finding for finding in report.findings if finding.id not in kept]
    if report.verdict == "fixes_required" and _rested_on(gone, ranked):
        doubted = [doubt.finding for doubt in report.unverified if not doubt.finding_stands]
        changed.verdict = _verdict(changed, "no_fixes_needed", doubted)
    else:
        changed.verdict = _verdict(changed, report.verdict, [])
    changed.recommendation = recommend(changed)
    return changed


def _timeline(final: Handoff | None, handoffs: Mapping[str, Handoff]) -> list[Moment]:
    if final and final.timeline:
        return sections.timeline([final])
    return sections.timeline(handoffs.values())


def _hypotheses(final: Handoff | None, handoffs: Mapping[str, Handoff]) -> list[Hypothesis]:
    sources = list(handoffs.values())
    if final and final.hypotheses:
        sources = [final]
    latest = {hypothesis.claim: hypothesis for handoff in sources for hypothesis in handoff.hypotheses}
    return sorted(latest.values(), key=lambda hypothesis: ("survived", "open", "refuted").index(hypothesis.outcome))


def _first(handoffs: list[Handoff], field: str) -> str:
    """Returns the field's value in the first handoff that has one."""
    return next((getattr(handoff, field) for handoff in handoffs if getattr(handoff, field)), "")


def _claim(run: Run, report: Report, sources: list[Handoff], findings: sorting.Sorted) -> str | None:
    """Returns the workers' verdict, less what the checks have taken from it."""
    verdicts = {handoff.verdict for handoff in sources}
    if report.proof.state != "unproved":
        return "fixes_required" if report.findings_expected else None
    if "fixes_required" in verdicts:
        older = [finding for finding in findings.standing if finding.standing == "older"]
        rest = [finding for finding in (*findings.standing, *findings.unsettled) if finding.standing != "older"]
        if not _rested_on([*findings.refuted, *findings.mended, *older], rest):
            return "fixes_required"
        # That one explanation of a bug is refuted does not show that there is no bug.
        return None if report.cause_expected else "no_fixes_needed"
    nothing_to_merge = any(progress.step.merges and progress.state == "skipped" for progress in run.steps.values())
    if "no_fixes_needed" in verdicts or nothing_to_merge:
        return "no_fixes_needed"
    return None


def _rested_on(gone: Sequence[Finding], rest: Sequence[Finding]) -> bool:
    """Tells whether a call for fixes can be put down to findings that are gone: none that is left is graver."""
    return any(all(finding.rank <= other.rank for other in rest) for finding in gone)


def _verdict(report: Report, claim: str | None, unsettled: Sequence[Finding]) -> str | None:
    """A verified fix outweighs a clean verdict. A missing step, an unmet gate or a grave doubt rules one out."""
    if report.fixes or claim == "fixes_required":
        return "fixes_required"
    doubtful = (
        report.result != "success"
        or any(step.cut_short for step in report.steps)
        or any(gate["state"] != "satisfied" for gate in report.gates.values())
        or any(finding.must_fix for finding in unsettled)
    )
    return None if doubtful else claim


def _missing(run: Run) -> list[str]:
    failed = [f"{name}: {progress.reason}" for name, progress in run.steps.items() if progress.state == "failed"]
    if not failed and schedule.outcome(run) != "success":
        return ["every step was skipped"]
    return failed


def _step_line(run: Run, name: str, handoff: Handoff | None) -> StepLine:
    progress = run.steps[name]
    worker = progress.worker if progress.worker in run.workers else ""
    note = handoff.summary if handoff else progress.reason
    visible = run.visible_steps
    return StepLine(
        id=name,
        role=progress.step.role,
        worker=worker,
        state=progress.state,
        note=note,
        after=[other for other in run.ancestors(name) if not run.children(other) and other in visible],
        started=progress.started,
        ended=progress.ended,
        cut_short=progress.cut_short,
    )
