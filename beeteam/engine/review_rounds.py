"""Sends reviewers' grave findings back to the writers who own the files."""

from __future__ import annotations

from beeteam.engine.changes import within
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.checks import verified
from beeteam.evidence.handoff import Finding, Handoff
from beeteam.text import count

MAX_ROUNDS = 2


def after_review(live: LiveRun) -> None:
    """Waits for all reviewers, so that each writer gets all its findings at once."""
    run = live.run
    reviews = [step for step in run.steps if run.review_gates(step) and not run.steps[step].step.each]
    if (
        run.cancelled
        or not run.has_writers
        or run.reworks >= MAX_ROUNDS
        or not all(run.steps[step].settled for step in reviews)
    ):
        return
    returned: dict[str, list[Finding]] = {}
    for review in filter(run.handed_off, reviews):
        for finding in Handoff.model_validate(live.folder.load(f"handoffs/{review}")).findings:
            if finding.must_fix and verified(finding) and (owner := _owner(live, review, finding)):
                returned.setdefault(owner, []).append(finding)
    if not returned:
        return
    live.record("reworked")
    for owner, findings in returned.items():
        listed = "\n".join(finding.model_dump_json(exclude_defaults=True) for finding in findings)
        text = f"This step's work is already in the files, and review sent it back. Mend only these findings:\n{listed}"
        live.record("remarked", step=owner, text=text)
        live.record("reopened", step=owner, reason=f"review found {count(len(findings), 'fault')} in its files")
    for step, progress in run.steps.items():
        rests_on_it = returned.keys() & set(run.ancestors(step))
        if rests_on_it and step not in returned and (step in reviews or progress.state == "running"):
            live.record("reopened", step=step, reason="the code under review is changing")


def _owner(live: LiveRun, review: str, finding: Finding) -> str:
    """A finding with no citation, or about frozen tests, has no owner and stays in the report."""
    run = live.run
    paths = [item.path or "" for item in finding.citations if item.path not in run.frozen]
    writers = [
        step
        for step in reversed(run.ancestors(review))
        if run.writes(step) and run.handed_off(step) and run.steps[step].step.proof != "red"
    ]
    writers.sort(key=lambda step: run.steps[step].step.owns in ([], ["*"]))
    return next((step for path in paths for step in writers if within(run, step, [path])), "")
