"""`run: bisect` finds the commit from which the check that reproduces the bug fails."""

from __future__ import annotations

import time
from pathlib import Path

from beeteam.copies import pool as copies
from beeteam.engine.actions.done import Done
from beeteam.engine.referee import trials
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import checks
from beeteam.repo import bisect
from beeteam.run.claims import Claim
from beeteam.store import files


def run(referee: Referee) -> Done:
    lane, settings = referee.run.steps[referee.step].step.lane, referee.settings
    claims = sorted(referee.run.lane_claims(lane), key=lambda claim: bool(claim.finding))
    claim = next(
        (c for c in claims if c.about == "project" and trials.trial(referee, c, referee.start).outcome == "fails"), None
    )
    if claim is None:
        return Done("No check reproduces the bug.")
    deadline = time.monotonic() + settings.bisect_seconds
    found = bisect.find_culprit(
        referee.pool,
        lambda copy: _test(referee, claim, copy, deadline),
        good=referee.run.settings.options.get("--good", ""),
        deadline=deadline,
    )
    summary = f"introduced by {found.commit[:12]} {found.title}" if found.commit else found.note
    return Done(summary, saved={"proof/bisect": {"commit": found.commit, "title": found.title, "note": found.note}})


def _test(referee: Referee, claim: Claim, copy: copies.Copy, deadline: float) -> bisect.Outcome:
    """A revision on which the check fails for another reason is skipped, never blamed."""
    try:
        for path in claim.files:
            target = Path(copy.path, path)
            if not target.resolve().is_relative_to(copy.path):
                return "skip"
            files.replace(target, referee.snapshots.read(claim.source, path) or b"", durable=False)
            target.chmod(0o755)
        referee.prepare(copy)
        timeout = max(1, deadline - time.monotonic())
        order = referee.order(claim.command, copy, timeout=timeout, expect=claim.expect, names_tests=False)
        outcome = checks.outcome_of(referee.carry_out(order))
    except (CannotRun, OSError):
        return "skip"
    return "good" if outcome == "passes" else "bad" if outcome == "fails" else "skip"
