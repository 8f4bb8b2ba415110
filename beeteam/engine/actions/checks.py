"""`run: checks` tests every claim that the lane's handoffs have made so far."""

from __future__ import annotations

from collections import Counter

from beeteam.engine.actions import rounds
from beeteam.engine.actions.done import Done
from beeteam.engine.actions.judging import judge
from beeteam.engine.actions.sweeps import lending, questions
from beeteam.engine.actions.sweeps.judging import add_sweeps
from beeteam.engine.actions.verdict import LaneVerdict, seeks_a_bug, to_save
from beeteam.engine.handoffs import findings
from beeteam.engine.referee.running import Referee
from beeteam.proof.sweep import wording
from beeteam.run.events.proof import ClaimsJudged
from beeteam.run.events.registry import Event
from beeteam.text import count


def run(referee: Referee) -> Done:
    """Judges the lane's checks, patches and sweeps, and stores the verdict."""
    lane = referee.run.steps[referee.step].step.lane
    verdict = judge(referee, lane)
    swept = add_sweeps(referee, lane, verdict)
    lending.add_loan(verdict, swept)
    offered = rounds.offered(referee, lane, verdict)
    asked = questions.to_ask(referee.run, swept, is_offered=offered is verdict)
    outcome = verdict.outcome
    if any(question.is_dispute for question in asked):
        outcome = "disputed"
    refuted = [id for id, result in verdict.results.items() if result.standing == "refuted"]
    frozen = ""
    if verdict.outcome in ("proved", "gap", "regression"):
        frozen = verdict.solver
    cleared = _cleared_reviews(referee, verdict)
    regressing = [result.step for result in swept if result.kinds("regression")]
    judged = ClaimsJudged(lane, referee.run.claimed[lane], refuted, cleared, frozen, regressing)
    events: list[Event] = [judged, *(question.event for question in asked)]
    saved = to_save(verdict, offered, lane)
    return Done(_summary(referee, verdict), {lane: outcome}, {lane: verdict.feedback}, events, saved)


def _cleared_reviews(referee: Referee, verdict: LaneVerdict) -> list[str]:
    """Returns the review gates whose grave findings are all refuted, or older than the change."""
    run = referee.run
    by_id = findings.so_far(referee.folder, referee.run)
    excused = {id for id, result in verdict.results.items() if result.standing in ("refuted", "older")}
    grave = {
        step: {id for id in progress.findings if id in by_id and by_id[id].severity in ("critical", "high")}
        for step, progress in run.steps.items()
        if run.review_gates(step)
    }
    return [step for step, ids in grave.items() if ids and ids <= excused]


def _summary(referee: Referee, verdict: LaneVerdict) -> str:
    if seeks_a_bug(referee.run):
        refuted = sum(result.standing == "refuted" for result in verdict.results.values())
        summary = f"{verdict.outcome}. {verdict.proof.why}"
        if refuted:
            summary += f" {count(refuted, 'claim')} refuted."
        return summary
    standings = Counter(result.standing.replace("quoted", "not settled") for result in verdict.results.values())
    phrases = [f"{number} {standing}" for standing, number in standings.items()]
    if verdict.reruns:
        phrases.append(f"{count(len(verdict.reruns), 'earlier check')} run again")
    if verdict.proof.behaviour:
        phrases.append(f"a sweep of {wording.counts(verdict.proof.behaviour)}")
    return ", ".join([*phrases, *verdict.proof.unswept])
