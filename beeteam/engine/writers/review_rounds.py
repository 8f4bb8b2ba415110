"""Sends reviewers' grave findings back to the writers who own the files."""

from __future__ import annotations

from beeteam.engine.changes import within
from beeteam.engine.handoffs.stored_handoffs import accepted
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.handoff import Finding
from beeteam.evidence.verifying import verified
from beeteam.run.events.steps import Remarked, Reopened
from beeteam.run.events.writers import Reworked
from beeteam.run.flow.repeats import may_repeat
from beeteam.text import count


def after_review(live: LiveRun) -> None:
    """Sends grave findings back once all reviewers have ended, so that each writer gets all of its own at once."""
    run = live.run
    reviews = [step for step in run.steps if run.review_gates(step) and not run.steps[step].step.each]
    if run.cancelled or not run.has_writers or not all(run.steps[step].settled for step in reviews):
        return
    by_owner = _grave_findings(live, reviews)
    returned = {owner: findings for owner, findings in by_owner.items() if may_repeat(run.steps[owner], "review")}
    if not returned:
        return
    live.record(Reworked())
    for owner, findings in returned.items():
        listed = "\n".join(finding.model_dump_json(exclude_defaults=True) for finding in findings)
        text = f"This step's work is already in the files, and review sent it back. Mend only these findings:\n{listed}"
        live.record(Remarked(owner, text))
        live.record(Reopened(owner, f"review found {count(len(findings), 'fault')} in its files"))
    for step, progress in run.steps.items():
        rests_on_it = returned.keys() & set(run.ancestors(step))
        if rests_on_it and step not in returned and (step in reviews or progress.state == "running"):
            live.record(Reopened(step, "the code under review is changing"))


def _grave_findings(live: LiveRun, reviews: list[str]) -> dict[str, list[Finding]]:
    """Returns the verified findings that must be fixed, by the step that owns their file."""
    by_owner: dict[str, list[Finding]] = {}
    for review in reviews:
        handoff = accepted(live, review)
        if not handoff:
            continue
        grave = [finding for finding in handoff.findings if finding.must_fix and verified(finding)]
        for finding in grave:
            owner = _owner(live, review, finding)
            if owner:
                by_owner.setdefault(owner, []).append(finding)
    return by_owner


def _owner(live: LiveRun, review: str, finding: Finding) -> str | None:
    """A finding with no citation, or about frozen tests, has no owner and stays in the report."""
    run = live.run
    paths = [item.path or "" for item in finding.citations if item.path not in run.frozen]
    writers = [
        step
        for step in reversed(run.ancestors(review))
        if run.writes(step) and run.handed_off(step) and run.steps[step].step.proof != "red"
    ]
    writers.sort(key=lambda step: run.steps[step].step.owns in ([], ["*"]))
    return next((step for path in paths for step in writers if within(run, step, [path])), None)
