"""Runs the sweeps of several bugs on their patches put together."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping

from beeteam.engine.actions.sweeps.results import SweepResult, result_of
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof.sweep import comparing, wording
from beeteam.proof.sweep.behaviour import ChangeKind
from beeteam.proof.sweep.comparing import Baseline
from beeteam.proof.sweep.lines import Unusable
from beeteam.run.subject import Subject
from beeteam.text import code_span, fenced


def of_lane(referee: Referee, lane: str, verdict: LaneVerdict, top: str) -> list[SweepResult]:
    """Returns what the lane's sweeps show about the stacked patches, `top`, against the unchanged project."""
    whole = Subject(referee.start, top, verdict.solver)
    sweeps = referee.run.lane_sweeps(lane).items()
    return [result_of(referee, step, dataclasses.replace(progress, seen=[]), whole) for step, progress in sweeps]


def fault(referee: Referee, proved: Mapping[str, LaneVerdict], mended: Collection[str], top: str) -> str | None:
    """Returns what the first sweep to object shows on `top`, or None if none does.

    No lane's sweep may show a regression. For the `mended` lanes, a line that their own patch fixes must stay fixed.
    """
    for lane, verdict in proved.items():
        for result in of_lane(referee, lane, verdict, top):
            kinds = result.kinds("regression")
            if lane in mended:
                known = {kind.example.input for kind in kinds}
                kinds += [kind for kind in _lost_fixes(result, verdict.patched) if kind.example.input not in known]
            if kinds:
                command = code_span(result.progress.sweep.command)
                listing = fenced(wording.listing(kinds))
                return f"With all patches, the sweep of {result.step}, {command}, shows broken inputs:\n{listing}"
    return None


def _lost_fixes(result: SweepResult, own_patch: str) -> list[ChangeKind]:
    """Returns the lines that are right with the lane's own patch, and broken with all."""
    runs = result.runs
    try:
        project = runs.baseline
        lines = {key: line for key, line in runs.lines_on(own_patch) if key not in project.unstable}
        if not project.has_fixed_inputs:
            lines = {key: line for key, line in lines.items() if key in project.stable}
        alone = Baseline(lines, project.unstable, has_fixed_inputs=False)
        return comparing.compare(alone, runs.lines_on(result.subject.candidate)).judged("regression")
    except (CannotRun, Unusable):  # The result has the reason, for the report.
        return []
