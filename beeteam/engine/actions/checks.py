"""`run: checks` tests every claim that the lane's handoffs have made so far."""

from __future__ import annotations

from collections import Counter

from beeteam.engine.actions import rounds
from beeteam.engine.actions.done import Done
from beeteam.engine.actions.judging import judge
from beeteam.engine.actions.sweeps import questions
from beeteam.engine.actions.sweeps.judging import add_sweeps
from beeteam.engine.actions.verdict import LaneVerdict, seeks_a_bug, to_save
from beeteam.engine.handoffs import findings
from beeteam.engine.referee.running import Referee
from beeteam.proof.sweep import wording
from beeteam.run.events.proof import ClaimsJudged
from beeteam.run.events.registry import Event
from beeteam.text import count


def run(referee: Referee) -> Done:
    lane = referee.run.steps[referee.step].step.lane
    verdict = judge(referee, lane)
    swept = add_sweeps(referee, lane, verdict)
    offered = rounds.offered(referee, lane, verdict)
    asked = questions.to_ask(referee.run, swept, is_offered=offered is verdict)
    outcome = "disputed" if any(question.is_dispute for question in asked) else verdict.outcome
    refuted = [id for id, result in verdict.results.items() if result.standing == "refuted"]
    frozen = verdict.solver if verdict.outcome in ("proved", "gap", "regression") else ""
    judged = ClaimsJudged(lane, referee.run.claimed[lane], refuted, _cleared_reviews(referee, verdict), frozen)
    events: list[Event] = [judged, *(question.event for question in asked)]
    saved = to_save(verdict, offered, lane)
    return Done(_summary(referee, verdict), {lane: outcome}, {lane: verdict.feedback}, events, saved)


def _cleared_reviews(referee: Referee, verdict: LaneVerdict) -> list[str]:
    """A review gate is not refused over findings that turn out to be refuted or older than the change."""
    run, found = referee.run, findings.so_far(referee.folder, referee.run)
    excused = {id for id, result in verdict.results.items() if result.standing in ("refuted", "older")}
    grave = {
        step: {id for id in progress.findings if id in found and found[id].severity in ("critical", "high")}
        for step, progress in run.steps.items()
        if run.review_gates(step)
    }
    return [step for step, ids in grave.items() if ids and ids <= excused]


def _summary(referee: Referee, verdict: LaneVerdict) -> str:
    if seeks_a_bug(referee.run):
        refuted = sum(result.standing == "refuted" for result in verdict.results.values())
        return f"{verdict.outcome}. {verdict.proof.why}" + (f" {count(refuted, 'claim')} refuted." if refuted else "")
    standings = Counter(result.standing.replace("quoted", "not settled") for result in verdict.results.values())
    said = [f"{number} {standing}" for standing, number in standings.items()]
    if verdict.reruns:
        said.append(f"{count(len(verdict.reruns), 'earlier check')} run again")
    if verdict.proof.behaviour:
        said.append(f"a sweep of {wording.counts(verdict.proof.behaviour)}")
    return ", ".join([*said, *verdict.proof.unswept])
