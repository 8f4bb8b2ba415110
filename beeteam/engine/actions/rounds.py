"""Judges the patch of every round by all that is known now, and chooses the one to offer."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

from beeteam.engine.actions import bound
from beeteam.engine.actions.judging import judge
from beeteam.engine.actions.sweeps.judging import add_sweeps
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.engine.referee.running import Referee
from beeteam.report.proof import OtherPatch
from beeteam.run.state import Round, Run
from beeteam.text import count


class _Judged(NamedTuple):
    run: Run  # as it would be if that round's patch were the latest
    verdict: LaneVerdict
    patch: str
    lines: int


def offered(referee: Referee, lane: str, latest: LaneVerdict) -> LaneVerdict:
    """Returns the verdict on the patch with the fewest regressions, then gaps, then source lines.

    That is `latest` itself if the latest patch is the one, or if no round's patch holds its checks.
    """
    judged = [_judged(referee, run, _judge_earlier(referee, run, lane)) for run in _earlier(referee.run, lane)]
    holding = [one for one in (*judged, _judged(referee, referee.run, latest)) if one.verdict.holds_its_checks]
    holding = list({one.patch: one for one in holding}.values())
    if not holding:
        return latest
    too_large = _gaps_too_large(holding)
    holding = [_deferring(referee, one, too_large, lane) for one in holding]
    # Of two equal patches, the later has had more eyes on it.
    holding.reverse()
    best, *others = sorted(holding, key=lambda one: _rank(one, too_large))
    sound = (one for one in others if one.verdict.proof.state == "proved" and one.lines != best.lines)
    other = next(sound, None)
    if other:
        best.verdict.other = other.verdict.patched
        best.verdict.proof.other = _as_other(other, best)
    return best.verdict


def _judged(referee: Referee, run: Run, verdict: LaneVerdict) -> _Judged:
    if not verdict.holds_its_checks:
        return _Judged(run, verdict, "", 0)
    patch = run.steps[verdict.solver].patch
    return _Judged(run, verdict, patch, bound.source_lines(referee.snapshots, verdict.base, patch))


def _earlier(run: Run, lane: str) -> list[Run]:
    solvers = [name for name, progress in run.steps.items() if progress.step.lane == lane and progress.step.solves]
    histories = {name: run.steps[name].patches for name in solvers}
    return [
        _as_of(run, name, history[: number + 1])
        for name, history in histories.items()
        for number in range(len(history) - 1)
        if history[number].patch
    ]


def _as_of(run: Run, solver: str, history: list[Round]) -> Run:
    """Returns the run with the solver's patch and own checks as they were, and all that others have found since."""
    then, patches = history[-1], {one.patch for one in history}
    steps = {**run.steps, solver: dataclasses.replace(run.steps[solver], patch=then.patch, patches=history)}
    for name, sweep in run.lane_sweeps(run.steps[solver].step.lane).items():
        seen = [patch for patch in sweep.seen if patch in patches]
        steps[name] = dataclasses.replace(steps[name], sweep=dataclasses.replace(sweep, seen=seen))
    own = [claim for claim in then.claims if claim.step == solver]
    return dataclasses.replace(run, steps=steps, claims=[*own, *(c for c in run.claims if c.step != solver)])


def _judge_earlier(referee: Referee, run: Run, lane: str) -> LaneVerdict:
    """A fault that only a later patch had was not mended by this one, and is left out."""
    then = Referee(referee.folder, run, referee.step)
    verdict = judge(then, lane)
    add_sweeps(then, lane, verdict)
    if verdict.holds_its_checks:
        known = {claim.finding for claim in run.steps[verdict.solver].patches[-1].claims}
        later = {id for id, result in verdict.results.items() if result.kind == "mended" and result.check} - known
        verdict.results = {id: result for id, result in verdict.results.items() if id not in later}
        verdict.proof.checks = [check for check in verdict.proof.checks if check.id not in later]
    return verdict


def _gaps(verdict: LaneVerdict) -> set[str]:
    return {fault.id for fault in (*verdict.proof.open, *verdict.proof.declined) if fault.kind != "regression"}


def _gaps_too_large(holding: list[_Judged]) -> dict[str, str]:
    """Returns the gaps that the next round mended only by growing past the bound, each with that reason."""
    reasons = {}
    for earlier, later in zip(holding, holding[1:]):
        added = later.lines - earlier.lines
        if added > bound.room_for_a_gap(earlier.lines):
            reason = f"Its mend adds {count(added, 'source line')} to a patch of {earlier.lines:,}."
            reasons.update(dict.fromkeys(_gaps(earlier.verdict) - _gaps(later.verdict), reason))
    return reasons


def _deferring(referee: Referee, one: _Judged, too_large: dict[str, str], lane: str) -> _Judged:
    if one.run is referee.run or _gaps(one.verdict).isdisjoint(too_large):
        return one
    run = dataclasses.replace(one.run, declined_gaps={**too_large, **one.run.declined_gaps})
    return one._replace(verdict=_judge_earlier(referee, run, lane))


def _rank(one: _Judged, too_large: dict[str, str]) -> tuple[int, int, int]:
    regressions = sum(fault.kind == "regression" for fault in one.verdict.proof.open)
    return regressions, len(_gaps(one.verdict) - too_large.keys()), one.lines


def _as_other(other: _Judged, best: _Judged) -> OtherPatch:
    gaps = len(_gaps(other.verdict))
    about = (
        f"It has {count(other.lines, 'source line')} and leaves {count(gaps, 'gap')} open, "
        f"against {best.lines:,} and {len(_gaps(best.verdict))}."
    )
    return OtherPatch(size="smaller" if other.lines < best.lines else "wider", about=about)
