"""`run: bisect` finds the commit from which the check that reproduces the bug fails."""

from __future__ import annotations

import time
from pathlib import Path

from beeteam.copies import pool as copies
from beeteam.engine.referee.workbench import CannotRun, Done, Workbench
from beeteam.proof import checks
from beeteam.repo import bisect
from beeteam.run.claims import Claim
from beeteam.store import files


def run(bench: Workbench) -> Done:
    lane, settings = bench.run.steps[bench.step].step.lane, bench.settings
    claims = sorted(bench.run.lane_claims(lane), key=lambda claim: bool(claim.finding))
    claim = next((c for c in claims if c.about == "project" and bench.trial(c, bench.start).outcome == "fails"), None)
    if claim is None:
        return Done("No check reproduces the bug.")
    deadline = time.monotonic() + settings.bisect_seconds
    found = bisect.find_culprit(
        bench.snapshots,
        lambda copy: _test(bench, claim, copy, deadline),
        good=bench.run.settings.options.get("--good", ""),
        deadline=deadline,
        share=settings.share,
        setup=bool(settings.setup),
        inside=bench.through_client,
    )
    summary = f"introduced by {found.commit[:12]} {found.title}" if found.commit else found.note
    return Done(summary, saved={"proof/bisect": {"commit": found.commit, "title": found.title, "note": found.note}})


def _test(bench: Workbench, claim: Claim, copy: copies.Copy, deadline: float) -> bisect.Outcome:
    """A revision on which the check fails for another reason is skipped, never blamed."""
    try:
        for path in claim.files:
            target = Path(copy.path, path)
            if not target.resolve().is_relative_to(copy.path):
                return "skip"
            files.replace(target, bench.snapshots.read(claim.source, path) or b"", durable=False)
            target.chmod(0o755)
        bench.prepare(copy)
        outcome = checks.outcome_of(bench.run_check(claim, copy, max(1, deadline - time.monotonic())))
    except (CannotRun, OSError):
        return "skip"
    return "good" if outcome == "passes" else "bad" if outcome == "fails" else "skip"
