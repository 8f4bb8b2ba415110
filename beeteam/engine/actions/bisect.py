"""`run: bisect` finds the commit from which the check that reproduces the bug fails."""

from __future__ import annotations

import dataclasses
import time

from pydantic import BaseModel

from beeteam.engine.actions.done import Done
from beeteam.engine.actions.patch_proof import Reproduction
from beeteam.engine.referee import overlays, trials
from beeteam.engine.referee.running import Referee
from beeteam.proof.trials import Goal
from beeteam.repo import bisect
from beeteam.store import side_files


class Culprit(BaseModel):
    """The commit that brought the bug, or a note on why none was found."""

    commit: str = ""
    title: str = ""
    note: str = ""


CULPRIT = side_files.for_model("proof/bisect", Culprit)


def run(referee: Referee) -> Done:
    """Bisects the history with the bug's check, within the config's time limit."""
    reproduction = _reproduction(referee)
    if reproduction is None:
        return Done("No check reproduces the bug.")
    deadline = time.monotonic() + referee.settings.bisect_seconds
    culprit = bisect.find_culprit(
        referee.snapshots,
        lambda snapshot: _test(referee, reproduction, snapshot, deadline),
        good=referee.run.settings.options.get("--good", ""),
        deadline=deadline,
    )
    summary = culprit.note
    if culprit.commit:
        summary = f"introduced by {culprit.commit[:12]} {culprit.title}"
    return Done(summary, saved={CULPRIT: Culprit(commit=culprit.commit, title=culprit.title, note=culprit.note)})


def _reproduction(referee: Referee) -> Reproduction | None:
    """Returns the first check that fails on the project. The bug's own goes before a finding's."""
    claims = referee.run.lane_claims(referee.run.steps[referee.step].step.lane)
    for claim in sorted(claims, key=lambda claim: bool(claim.finding)):
        if claim.about == "project":
            trial = trials.trial(referee, claim, referee.start)
            if trial.outcome == "fails":
                return Reproduction(claim, trial)
    return None


def _test(referee: Referee, reproduction: Reproduction, snapshot: str, deadline: float) -> bisect.Mark:
    """A revision on which the check fails for another reason is skipped, never blamed.

    A steady check is run once. A flaky one must pass as many runs as it would with a patch.
    """
    claim, failed = reproduction
    others = sorted(set(failed.failing) - set(failed.showing))
    runs = failed.runs if claim.flaky else 1
    goal = dataclasses.replace(Goal.after(failed), runs=runs, passes=0, excused=others)
    trial = trials.unstored(referee, claim, overlays.with_check(referee, snapshot, claim), goal, deadline)
    if trial.outcome == "passes":
        return "good"
    if trial.outcome == "fails":
        return "bad"
    return "skip"
