"""Sorts a run's findings into those that stand, those that a check refuted, and those that are in doubt."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from beeteam.evidence.checks import verified
from beeteam.evidence.handoff import Finding, Handoff
from beeteam.evidence.merge import give_ids, merged, same_place
from beeteam.report.proof import FindingResult, Objection, Proof


class Doubt(BaseModel):
    """A finding, or a piece of its evidence, that could not be confirmed."""

    step: str
    finding: Finding
    finding_stands: bool


@dataclass(frozen=True)
class Sorted:
    standing: list[Finding]
    refuted: list[Finding]
    mended: list[Finding]
    set_aside: list[Finding]
    doubts: list[Doubt]
    unsettled: list[Finding]  # the last word's own findings that are neither verified nor refuted


def sort(handoffs: Mapping[str, Handoff], last: str | None, results: Mapping[str, FindingResult]) -> Sorted:
    """`last` is the step that sums up, if one has. It decides what is reported, except for what a check has proved."""
    by_step = {step: [f.model_copy(deep=True) for f in handoff.findings] for step, handoff in handoffs.items()}
    held = [finding for findings in by_step.values() for finding in findings]
    give_ids([finding for finding in held if not finding.id], {f.id: f for f in held if f.id})
    known = {finding.id for finding in held}
    replaced = [r.finding.model_copy(update={"id": id}) for id, r in results.items() if r.finding and id not in known]
    every = [*held, *replaced]
    for finding in every:
        if finding.id in results:
            finding.standing = results[finding.id].standing
            finding.deferred = results[finding.id].deferred
    mended = {id for id, result in results.items() if result.kind == "mended"}
    current = [finding for finding in every if finding.id not in mended and verified(finding)]
    chosen = [finding for finding in (by_step[last] if last else held) if finding.id not in mended]
    named = _ids([finding for finding in chosen if verified(finding)])
    rescued = [finding for finding in current if finding.standing != "quoted" and finding.id not in named]
    standing = _shown([*filter(verified, chosen), *rescued])
    return Sorted(
        standing=standing,
        refuted=_shown([finding for finding in every if finding.standing == "refuted" and finding.id not in mended]),
        mended=_shown([finding for finding in every if finding.id in mended]),
        set_aside=_shown(_left_out(current, standing, handoffs[last])) if last else [],
        doubts=_doubts(by_step, _ids(standing)),
        unsettled=[finding for finding in chosen if finding.standing == "quoted" and not verified(finding)],
    )


def _ids(findings: Sequence[Finding]) -> set[str]:
    return {one for finding in findings for one in (finding.id, *finding.absorbed)}


def _shown(findings: Sequence[Finding]) -> list[Finding]:
    """Merged, and without false citations, which only the doubts list."""
    return merged(
        finding.model_copy(update={"evidence": [i for i in finding.evidence if i.path is None or not i.problem]})
        for finding in findings
    )


def _left_out(findings: Sequence[Finding], kept: Sequence[Finding], last: Handoff) -> list[Finding]:
    """What the last step dropped by id, and the grave findings that it does not mention. None may vanish unseen."""
    dropped, reported = {one.id for one in last.drop}, _ids(kept)

    def overlooked(finding: Finding) -> bool:
        # A plan or an answer takes up the findings before it in its own words.
        return finding.must_fix and not last.document and not any(same_place(finding, other) for other in kept)

    return [f for f in findings if f.id not in reported and (f.id in dropped or overlooked(f))]


def _doubts(by_step: Mapping[str, Sequence[Finding]], reported: set[str]) -> list[Doubt]:
    doubts: dict[tuple[str, ...], Doubt] = {}
    for step, findings in by_step.items():
        for finding in findings:
            failed, stands = [item for item in finding.evidence if item.problem], verified(finding)
            # Another worker may have made the same claim with evidence that holds.
            unfounded = not stands and finding.id not in reported
            if finding.standing != "refuted" and (failed or unfounded):
                key = ("" if stands else finding.title, *(f"{i.where}\0{i.quote}{i.output}" for i in failed))
                doubted = finding.model_copy(update={"evidence": failed})
                doubts.setdefault(key, Doubt(step=step, finding=doubted, finding_stands=stands))
    return list(doubts.values())


def completed(proof: Proof, handoffs: Mapping[str, Handoff], results: Mapping[str, FindingResult]) -> Proof:
    """The proof with what follows from the handoffs and the results: what was tried, declined and left open."""
    known = [*(r.finding for r in results.values() if r.finding), *(f for h in handoffs.values() for f in h.findings)]
    titles = {finding.id: finding.title for finding in known}
    reasons = {one.id: one.reason for handoff in handoffs.values() for one in handoff.declined}
    faults = [
        # Only a gap can be declined.
        Objection(id=id, kind=result.kind, reason=reasons.get(id, "") if result.kind == "gap" else "")
        for id, result in results.items()
        if result.kind in ("regression", "gap", "new fault") and result.standing == "proved" and proof.diff
    ]
    by_id = {one.id: one for one in (*faults, *proof.open, *proof.declined)}
    left = [one.model_copy(update={"title": one.title or titles.get(id, id)}) for id, one in by_id.items()]
    left.sort(key=lambda one: one.kind != "regression")
    tried = [*proof.tried, *(attempt for handoff in handoffs.values() for attempt in handoff.tried)]
    mended = {id for id, result in results.items() if result.kind == "mended"}
    return proof.model_copy(
        update={
            "checks": [replace(check, mended=check.id in mended) for check in proof.checks],
            "open": [one for one in left if not one.reason],
            "declined": [one for one in left if one.reason],
            "tried": list(dict.fromkeys(tried)),
        }
    )
