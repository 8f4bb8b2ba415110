"""Where each review gate stands."""

from __future__ import annotations

from beeteam.run.state import Run, RunStep


def review_gates(run: Run) -> dict[str, dict[str, str]]:
    """Returns each gate's `state` (open, satisfied or refused), with the `commit` that it holds at."""
    names = [name for name, gate in run.recipe.gates.items() if gate.review]
    return {name: {"state": _state(run, name), "commit": run.head} for name in names}


def _state(run: Run, gate: str) -> str:
    steps = [progress for name, progress in run.steps.items() if gate in run.review_gates(name) and not progress.rounds]
    reviews = [progress for progress in steps if _has_reviewed_head(run, progress)]
    if not all(map(_approves, reviews)):
        return "refused"
    if not steps or len(reviews) < len(steps) or any(review.cut_short for review in reviews):
        return "open"
    return "satisfied"


def _approves(review: RunStep) -> bool:
    """A regression that the reviewer's own sweep shows outweighs its word."""
    return review.approves and not (review.sweep and review.sweep.shows_regression)


def _has_reviewed_head(run: Run, progress: RunStep) -> bool:
    return progress.state == "done" and progress.commit == run.head and run.role(progress.step.id).reviewer
