"""Decides what a report says. `render` decides how it looks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Optional

from pydantic import BaseModel

from beeteam.evidence.checks import verified
from beeteam.evidence.handoff import Finding, Handoff, Hypothesis, Moment
from beeteam.evidence.merge import merged, related, same_place
from beeteam.evidence.observations import Call
from beeteam.report import sections
from beeteam.run import schedule
from beeteam.run.gates import review_gates
from beeteam.run.state import Run
from beeteam.text import count

EPIC_SIZE = 3


class StepLine(BaseModel):
    id: str
    role: str
    worker: str
    state: str
    note: str
    after: list[str]
    started: float
    ended: float
    cut_short: bool


class Usage(BaseModel):
    """Measured tokens. Cache reads are kept apart, and count toward no budget."""

    budget: int
    tokens: int
    cached: int
    lead: int
    steps: dict[str, tuple[int, int]]


class Doubt(BaseModel):
    """A finding, or a piece of its evidence, that did not pass its check."""

    step: str
    finding: Finding
    finding_stands: bool


class Check(BaseModel):
    """A command that the engine ran itself."""

    command: str
    code: Optional[int]
    output: str
    failing: list[str]


class Report(BaseModel):
    run: str
    recipe: str
    title: str
    task: str
    task_name: str
    result: str
    verdict: Optional[str]
    missing: list[str]
    summary: str
    root_cause: str
    repro: str
    cause_expected: bool
    fixes: list[Finding]
    follow_ups: list[Finding]
    unverified: list[Doubt]
    set_aside: list[Finding]
    recommendation: list[str]
    steps: list[StepLine]
    changes: dict[str, list[str]]
    usage: Usage
    subject: str
    document: str
    timeline: Optional[list[Moment]]  # None where the team makes none
    hypotheses: Optional[list[Hypothesis]]
    gates: dict[str, dict[str, str]]
    uncovered: dict[str, str]
    findings_expected: bool
    by_hand: bool  # There were no transcripts to check commands against.
    written: Optional[list[tuple[str, int, int]]] = None  # path, lines added, lines removed
    checks: dict[str, Check] = {}
    excerpts: dict[str, list[tuple[int, str]]] = {}  # numbered lines around each verified citation, by its `where`


def build(run: Run, handoffs: Mapping[str, Handoff], usage: Usage, calls: Sequence[Call] | None) -> Report:
    """The handoffs have been through both checks."""
    final = next((handoffs[name] for name in reversed(list(handoffs)) if run.steps[name].step.report), None)
    sources = [final] if final else list(handoffs.values())
    findings = merged(finding for handoff in sources for finding in handoff.findings if verified(finding))
    fixes = [finding for finding in findings if finding.must_fix]
    follow_ups = [finding for finding in findings if not finding.must_fix]
    result = schedule.outcome(run)
    cut_short = [name for name, progress in run.steps.items() if progress.cut_short]
    gates, asked = review_gates(run), {name for progress in run.steps.values() for name in progress.step.returns}
    verdicts = {handoff.verdict for handoff in sources}
    doubtful = cut_short or any(gate["state"] != "satisfied" for gate in gates.values())
    clean = "no_fixes_needed" in verdicts and not doubtful
    claimed = "fixes_required" if "fixes_required" in verdicts else "no_fixes_needed" if clean else None
    # A plan or an answer takes up the findings before it in its own words.
    set_aside = _set_aside(handoffs, findings) if final and not final.document else []
    unverified = _doubts(handoffs)
    return Report(
        run=run.name,
        recipe=run.recipe.name,
        title=run.recipe.title or f"Team Report: {run.recipe.name}",
        task=run.task,
        task_name=run.recipe.task_name,
        result=result,
        verdict=_verdict(result, claimed, fixes, sources),
        missing=_missing(run),
        summary=final.summary if final else "",
        root_cause=_first(sources, "root_cause"),
        repro=_first([*sources, *reversed(list(handoffs.values()))], "repro"),
        cause_expected="root_cause" in asked,
        fixes=fixes,
        follow_ups=follow_ups,
        unverified=unverified,
        set_aside=set_aside,
        recommendation=[
            *(f"The budget cut {name} short, so do not take its silence for a pass." for name in cut_short),
            *(_recommend(result, fixes, follow_ups, unverified, set_aside) or [_nothing_to_do(final)]),
        ],
        steps=[_step_line(run, name, handoffs.get(name)) for name in run.steps if not run.children(name)],
        changes=run.changes,
        usage=usage,
        subject=run.recipe.scope.text,
        document=final.document
        if final
        else ""
        if run.has_writers
        else "\n\n".join(h.document for h in sources if h.document),
        timeline=sections.timeline([final] if final and final.timeline else handoffs.values())
        if "timeline" in asked
        else None,
        hypotheses=_hypotheses(final, handoffs) if "hypotheses" in asked else None,
        gates=gates,
        by_hand=not run.workers,
        uncovered=sections.uncovered(run, handoffs, calls),
        findings_expected=bool(findings) or "verdict" in asked or "document" not in asked,
    )


def _hypotheses(final: Handoff | None, handoffs: Mapping[str, Handoff]) -> list[Hypothesis]:
    sources = [final] if final and final.hypotheses else handoffs.values()
    latest = {hypothesis.claim: hypothesis for handoff in sources for hypothesis in handoff.hypotheses}
    return sorted(latest.values(), key=lambda hypothesis: ("survived", "open", "refuted").index(hypothesis.outcome))


def _first(handoffs: list[Handoff], field: str) -> str:
    return next((getattr(handoff, field) for handoff in handoffs if getattr(handoff, field)), "")


def _verdict(result: str, claimed: str | None, fixes: list[Finding], sources: list[Handoff]) -> str | None:
    """A verified fix outweighs a clean verdict, and a missing step or a grave doubt rules one out."""
    if fixes or claimed == "fixes_required":
        return "fixes_required"
    grave_doubt = any(finding.must_fix for handoff in sources for finding in handoff.findings)
    return claimed if result == "success" and not grave_doubt else None


def _missing(run: Run) -> list[str]:
    failed = [f"{name}: {progress.reason}" for name, progress in run.steps.items() if progress.state == "failed"]
    return failed or ([] if schedule.outcome(run) == "success" else ["every step was skipped"])


def _doubts(handoffs: Mapping[str, Handoff]) -> list[Doubt]:
    doubts: dict[tuple[str, ...], Doubt] = {}
    for step, handoff in handoffs.items():
        for finding in handoff.findings:
            failed = [item for item in finding.evidence if item.problem]
            if failed or not finding.evidence:
                doubted = finding.model_copy(update={"evidence": failed})
                key = ("" if verified(finding) else finding.title, *(item.where for item in failed))
                doubts.setdefault(key, Doubt(step=step, finding=doubted, finding_stands=verified(finding)))
    return list(doubts.values())


def _set_aside(handoffs: Mapping[str, Handoff], kept: list[Finding]) -> list[Finding]:
    """Grave, verified findings about code that the last word does not mention. They must not vanish unseen."""
    grave = (f for handoff in handoffs.values() for f in handoff.findings if f.must_fix and verified(f))
    return merged(finding for finding in grave if not any(same_place(finding, other) for other in kept))


def _recommend(
    result: str, fixes: list[Finding], follow_ups: list[Finding], doubts: list[Doubt], set_aside: list[Finding]
) -> list[str]:
    advice = []
    if result != "success":
        advice.append("Run the missing steps before you rely on this report.")
    if fixes:
        advice.append(f"Make {count(len(fixes), 'critical fix', 'critical fixes')}.")
    shared, group = related(follow_ups)
    if len(group) >= EPIC_SIZE:
        rest = len(follow_ups) - len(group)
        apart = f", and file the other {rest} apart" if rest else ""
        advice.append(f"Open an epic for the {len(group)} related follow-ups {shared}{apart}.")
    elif follow_ups:
        advice.append(f"File {count(len(follow_ups), 'issue')} for the follow-up work.")
    if any(not doubt.finding_stands for doubt in doubts):
        advice.append("Check the unverified claims yourself before you act on them.")
    if set_aside:
        advice.append(f"Look at {count(len(set_aside), 'grave finding')} that the last step left out.")
    return advice


def _nothing_to_do(final: Handoff | None) -> str:
    return (
        "See the text above. It is its author's own, and was not checked."
        if final and final.document
        else "No verified finding calls for a change."
    )


def _step_line(run: Run, name: str, handoff: Handoff | None) -> StepLine:
    progress = run.steps[name]
    worker = progress.worker if progress.worker in run.workers else ""
    note = handoff.summary if handoff else progress.reason
    return StepLine(
        id=name,
        role=progress.step.role,
        worker=worker,
        state=progress.state,
        note=note,
        after=[other for other in run.ancestors(name) if not run.children(other)],
        started=progress.started,
        ended=progress.ended,
        cut_short=progress.cut_short,
    )
