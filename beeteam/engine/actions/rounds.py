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
    rounds = [_judged(referee, run, _judge_earlier(referee, run, lane)) for run in _earlier(referee.run, lane)]
    rounds.append(_judged(referee, referee.run, latest))
    by_patch = {judged.patch: judged for judged in rounds if judged.verdict.holds_its_checks}
    if not by_patch:
        return latest
    too_large = _gaps_too_large(list(by_patch.values()))
    holding = [_deferring(referee, judged, too_large, lane) for judged in by_patch.values()]
    # Of two equal patches, the later has had more eyes on it.
    holding.reverse()
    best, *others = sorted(holding, key=lambda judged: _rank(judged, too_large))
    for other in others:
        if other.verdict.proof.state == "proved" and other.lines != best.lines:
            best.verdict.other = other.verdict.patched
            best.verdict.proof.other = _as_other(other, best)
            break
    return best.verdict


def _judged(referee: Referee, run: Run, verdict: LaneVerdict) -> _Judged:
    if not verdict.holds_its_checks:
        return _Judged(run, verdict, "", 0)
    patch = run.steps[verdict.solver].patch
    return _Judged(run, verdict, patch, bound.source_lines(referee.snapshots, verdict.base, patch))


def _earlier(run: Run, lane: str) -> list[Run]:
    """Returns the run as of each earlier round in which a solver of the lane had a patch."""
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
    then = history[-1]
    patches = {round_.patch for round_ in history}
    steps = {**run.steps, solver: dataclasses.replace(run.steps[solver], patch=then.patch, patches=history)}
    for name, sweep in run.lane_sweeps(run.steps[solver].step.lane).items():
        seen = [patch for patch in sweep.seen if patch in patches]
        steps[name] = dataclasses.replace(steps[name], sweep=dataclasses.replace(sweep, seen=seen))
    of_solver = [claim for claim in then.claims if claim.step == solver]
    return dataclasses.replace(
        run,
        steps=steps,
        claims=[*of_solver, *(other_claim for other_claim in run.claims if other_claim.step != solver)],
    )


def _judge_earlier(referee: Referee, run: Run, lane: str) -> LaneVerdict:
    """Judges the patch of an earlier round.

    A fault that only a later patch had was not mended by this one, and is left out.
    """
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


def _deferring(referee: Referee, judged: _Judged, too_large: dict[str, str], lane: str) -> _Judged:
    """Judges an earlier round again, with the gaps that are too large to mend counted as declined."""
    if judged.run is referee.run or _gaps(judged.verdict).isdisjoint(too_large):
        return judged
    run = dataclasses.replace(judged.run, declined_gaps={**too_large, **judged.run.declined_gaps})
    return judged._replace(verdict=_judge_earlier(referee, run, lane))


def _rank(judged: _Judged, too_large: dict[str, str]) -> tuple[int, int, int]:
    regressions = sum(fault.kind == "regression" for fault in judged.verdict.proof.open)
    return regressions, len(_gaps(judged.verdict) - too_large.keys()), judged.lines


def _as_other(other: _Judged, best: _Judged) -> OtherPatch:
    gaps = len(_gaps(other.verdict))
    about = (
        f"It has {count(other.lines, 'source line')} and leaves {count(gaps, 'gap')} open, "
        f"against {best.lines:,} and {len(_gaps(best.verdict))}."
    )
    return OtherPatch(size="smaller" if other.lines < best.lines else "wider", about=about)
