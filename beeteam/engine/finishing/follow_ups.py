"""Leaves to the user, with their checks, the faults that a fix has shown and has not mended."""

from __future__ import annotations

from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.store import files


def hand_over(live: LiveRun, verdict: LaneVerdict) -> None:
    """Marks declined gaps as follow-ups. Their tests, and other bugs', fail and so are saved apart from the patch."""
    if not verdict.patched:
        return
    snapshots = States(live.folder, live.run).snapshots
    declined = {gap.id for gap in verdict.proof.declined}
    for claim in live.run.claims:
        result = verdict.results.get(claim.finding)
        if result is None:
            continue
        result.deferred = claim.finding in declined
        with_tests = snapshots.overlay(verdict.patched, claim.source, claim.files)
        if (result.deferred or result.standing == "older") and with_tests != verdict.patched:
            path = live.folder.path / f"check-{claim.finding}.patch"
            files.replace(path, snapshots.diff(verdict.patched, with_tests))
            result.tests = str(path)
