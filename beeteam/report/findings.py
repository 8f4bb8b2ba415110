"""Sorts a run's findings into those that stand, those that a check refuted, and those that are in doubt."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from beeteam.evidence.handoff import Finding, Handoff
from beeteam.evidence.merge import give_ids, merged, same_place
from beeteam.evidence.verifying import verified
from beeteam.report.proof import FindingResult, Objection, Proof


class Doubt(BaseModel):
    """A finding, or a piece of its evidence, that could not be confirmed."""

    step: str
    finding: Finding
    finding_stands: bool


@dataclass(frozen=True)
class Sorted:
    """A run's findings, by the part of the report in which each stands."""

    standing: list[Finding]
    refuted: list[Finding]
    mended: list[Finding]
    set_aside: list[Finding]
    doubts: list[Doubt]
    unsettled: list[Finding]  # the last word's own findings that are neither verified nor refuted


def sort(handoffs: Mapping[str, Handoff], last: str | None, results: Mapping[str, FindingResult]) -> Sorted:
    """Sorts the findings of all handoffs.

    `last` is the step that sums up, if one has. It decides what is reported, except for what a check has proved.
    """
    by_step = {}
    for step, handoff in handoffs.items():
        by_step[step] = [finding.model_copy(deep=True) for finding in handoff.findings]
    handed_off = [finding for findings in by_step.values() for finding in findings]
    give_missing_ids(handed_off)
    every = [*handed_off, *_replaced(handed_off, results)]
    for finding in every:
        if finding.id in results:
            finding.standing = results[finding.id].standing
            finding.deferred = results[finding.id].deferred
    mended = {id for id, result in results.items() if result.kind == "mended"}
    current = [finding for finding in every if finding.id not in mended and verified(finding)]
    candidates = by_step[last] if last else handed_off
    chosen = [finding for finding in candidates if finding.id not in mended]
    named = _ids([finding for finding in chosen if verified(finding)])
    rescued = [finding for finding in current if finding.standing != "quoted" and finding.id not in named]
    standing = _shown([*filter(verified, chosen), *rescued])
    set_aside = []
    if last:
        set_aside = _shown(_left_out(current, standing, handoffs[last]))
    return Sorted(
        standing=standing,
        refuted=_shown([finding for finding in every if finding.standing == "refuted" and finding.id not in mended]),
        mended=_shown([finding for finding in every if finding.id in mended]),
        set_aside=set_aside,
        doubts=_doubts(by_step, _ids(standing)),
        unsettled=[finding for finding in chosen if finding.standing == "quoted" and not verified(finding)],
    )


def give_missing_ids(findings: Sequence[Finding]) -> None:
    """Gives an id to each finding that has none, and leaves the others as they are."""
    taken = {finding.id: finding for finding in findings if finding.id}
    give_ids([finding for finding in findings if not finding.id], taken)


def _replaced(handed_off: Sequence[Finding], results: Mapping[str, FindingResult]) -> list[Finding]:
    """Returns the findings that only their results still have, since a later round replaced their handoffs."""
    known = {finding.id for finding in handed_off}
    return [
        result.finding.model_copy(update={"id": id})
        for id, result in results.items()
        if result.finding and id not in known
    ]


def _ids(findings: Sequence[Finding]) -> set[str]:
    return {id for finding in findings for id in (finding.id, *finding.absorbed)}


def _shown(findings: Sequence[Finding]) -> list[Finding]:
    """Returns the findings merged, and without false citations, which only the doubts list."""
    return merged(map(_without_false_citations, findings))


def _without_false_citations(finding: Finding) -> Finding:
    evidence = [item for item in finding.evidence if item.path is None or not item.problem]
    return finding.model_copy(update={"evidence": evidence})


def _left_out(findings: Sequence[Finding], kept: Sequence[Finding], last: Handoff) -> list[Finding]:
    """Returns what the last step dropped by id, and the grave findings that it omits. None may vanish unseen."""
    dropped = {drop.id for drop in last.drop}
    reported = _ids(kept)

    def overlooked(finding: Finding) -> bool:
        # A plan or an answer takes up the findings before it in its own words.
        return finding.must_fix and not last.document and not any(same_place(finding, other) for other in kept)

    unreported = [finding for finding in findings if finding.id not in reported]
    return [finding for finding in unreported if finding.id in dropped or overlooked(finding)]


def _doubts(by_step: Mapping[str, Sequence[Finding]], reported: set[str]) -> list[Doubt]:
    doubts: dict[tuple[str, ...], Doubt] = {}
    for step, findings in by_step.items():
        for finding in findings:
            failed = [item for item in finding.evidence if item.problem]
            stands = verified(finding)
            # Another worker may have made the same claim with evidence that holds.
            unfounded = not stands and finding.id not in reported
            if finding.standing != "refuted" and (failed or unfounded):
                title = "" if stands else finding.title
                key = (title, *(f"{item.where}\0{item.quote}{item.output}" for item in failed))
                doubted = finding.model_copy(update={"evidence": failed})
                doubts.setdefault(key, Doubt(step=step, finding=doubted, finding_stands=stands))
    return list(doubts.values())


def completed(proof: Proof, handoffs: Mapping[str, Handoff], results: Mapping[str, FindingResult]) -> Proof:
    """Returns the proof with what follows from the handoffs and the results: what was tried, declined and left open."""
    objections = _objections(proof, handoffs, results)
    tried = [*proof.tried, *(attempt for handoff in handoffs.values() for attempt in handoff.tried)]
    mended = {id for id, result in results.items() if result.kind == "mended"}
    return proof.model_copy(
        update={
            "checks": [replace(check, mended=check.id in mended) for check in proof.checks],
            "open": [objection for objection in objections if not objection.reason],
            "declined": [objection for objection in objections if objection.reason],
            "tried": list(dict.fromkeys(tried)),
        }
    )


def _objections(proof: Proof, handoffs: Mapping[str, Handoff], results: Mapping[str, FindingResult]) -> list[Objection]:
    """Returns the proved faults that the patch still has, each with its title, regressions first."""
    known = [result.finding for result in results.values() if result.finding]
    known += [finding for handoff in handoffs.values() for finding in handoff.findings]
    titles = {finding.id: finding.title for finding in known}
    reasons = {declined.id: declined.reason for handoff in handoffs.values() for declined in handoff.declined}
    by_id = {}
    for id, result in results.items():
        if proof.diff and result.standing == "proved" and result.kind in ("regression", "gap", "new fault"):
            reason = reasons.get(id, "") if result.kind == "gap" else ""  # Only a gap can be declined.
            by_id[id] = Objection(id=id, kind=result.kind, reason=reason)
    by_id.update({objection.id: objection for objection in (*proof.open, *proof.declined)})
    objections = []
    for id, objection in by_id.items():
        title = objection.title or titles.get(id, id)
        objections.append(objection.model_copy(update={"title": title}))
    return sorted(objections, key=lambda objection: objection.kind != "regression")
