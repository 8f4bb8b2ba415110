"""Tells a bug that the user's own work has mended from a check that shows nothing."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.engine.actions.patch_proof import Reproduction
from beeteam.engine.referee import trials
from beeteam.engine.referee.running import Referee
from beeteam.errors import Refusal
from beeteam.repo.scope import targets

OUTCOME = "already_mended"
WHY = (
    "Your own changes already mend this bug: the check fails without them, and passes with them. "
    "To prove them: /team:prove"
)


def by_users_change(referee: Referee, tried: Sequence[Reproduction]) -> bool:
    """Says whether a check that passes on the working tree fails without the change that /team:prove would take."""
    run = referee.run
    passing = [claim for claim, trial in tried if trial.outcome == "passes" and not run.steps[claim.step].patch]
    if run.recipe.on_change or len(run.bugs) > 1 or not passing:
        return False
    root = referee.snapshots.root
    try:
        commit = targets.find(root, "", cwd=root, committed=False).base
        without = referee.snapshots.of_commit(commit)
    except Refusal:  # The user has no such change.
        return False
    return any(trials.trial(referee, claim, without).outcome == "fails" for claim in passing)
