"""Scores what an arm found in a change against the fault that the project later mended."""

from __future__ import annotations

from beeteam.bench.attempts import Attempt, SavedSweep
from beeteam.bench.cases import Answer
from beeteam.bench.referee import Referee
from beeteam.bench.scores import ArmScore
from beeteam.bench.scoring import cites
from beeteam.proof.checks import refutes
from beeteam.proof.sweep import comparing
from beeteam.proof.sweep.comparing import Baseline
from beeteam.proof.sweep.lines import Line


def add_review(score: ArmScore, referee: Referee, attempt: Attempt) -> None:
    """Fills in the part of the score that is about a change. The arm's refuted claims are already in it."""
    answer = referee.case.answer
    others = [finding for finding in attempt.findings if finding.title not in score.refuted]
    if answer:
        shown = _titles_shown(referee, attempt, answer)
        score.fault_cited = any(cites(finding, answer.causes) for finding in others)
        score.fault_shown = any(finding.title in shown for finding in others)
        others = [finding for finding in others if finding.title not in shown and not cites(finding, answer.causes)]
    score.other_findings = len(others)
    score.other_grave = sum(finding.must_fix for finding in others)


def _titles_shown(referee: Referee, attempt: Attempt, answer: Answer) -> set[str]:
    """Returns the findings whose check or sweep shows a fault on the change, and none with the real fix."""
    fixed = referee.at(answer.commit)
    shown = set()
    for check in attempt.checks:
        if referee.check(check, referee.start).outcome == "fails" and refutes(referee.check(check, fixed)):
            shown.add(check.title)
    for sweep in attempt.sweeps:
        mended = _kinds_mended(referee, sweep, fixed)
        shown.update(title for kind, title in sweep.regressions.items() if kind in mended)
    return shown


def _kinds_mended(referee: Referee, sweep: SavedSweep, fixed: str) -> set[str]:
    """Returns the ids of the kinds of difference in which the real fix puts back at least one line."""
    if not sweep.regressions:
        return set()
    before = referee.sweep(sweep, referee.at(f"{referee.case.commit}^"))
    changed = referee.sweep(sweep, referee.start)
    with_fix = referee.sweep(sweep, fixed)
    restored = {key: line for key, line in before.items() if _is_restored(line, changed.get(key), with_fix.get(key))}
    behaviour = comparing.compare(Baseline(restored, set(), has_fixed_inputs=False), changed.items())
    return {kind.id for kind in behaviour.kinds}


def _is_restored(before: Line, changed: Line | None, with_fix: Line | None) -> bool:
    """Where the change altered a property, it is enough that the fix restores the properties."""
    if changed and with_fix and changed.ok != before.ok:
        return with_fix.ok == before.ok
    return with_fix == before
