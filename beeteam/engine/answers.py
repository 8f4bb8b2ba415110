"""Acts on the user's answer to one of a run's questions. Free text is never taken for a yes."""

from __future__ import annotations

from beeteam.engine import lifecycle
from beeteam.engine.driver import Witness
from beeteam.engine.finishing import next_steps
from beeteam.engine.finishing.next_steps import Sequel
from beeteam.engine.handoffs import handoff
from beeteam.engine.referee import consent
from beeteam.engine.rehearsal import remedies
from beeteam.engine.starting import branch, permission
from beeteam.engine.starting.cost import GO_ON
from beeteam.engine.supervision import recovery, shutdown
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import plan_approval
from beeteam.run.events.course import Configured
from beeteam.run.events.user import Answered
from beeteam.run.events.workers import Mailed
from beeteam.run.question import Question


def take(live: LiveRun, question: Question, answer: str, witness: Witness) -> Sequel:
    """Acts on the answer, and returns what is left for the driver to tell and to start."""
    live.record(Answered(question.text, answer))
    if question.kind == next_steps.KIND:
        return next_steps.take_answer(live, question, answer)
    if question.kind in ("blocked", "lost"):
        recovery.take_answer(live, question, answer)
    elif question.kind == "stays":
        shutdown.take_answer(live, question, answer)
    elif question.kind == "plan":
        plan_approval.take_answer(live, question, answer)
    elif question.kind == consent.FORK.kind:
        _take_answer_about_fork(live, answer)
    elif question.kind == "command" and question.step:
        _take_answer_about_command(live, question, answer)
    elif not _agrees_to_start(live, question, answer):
        lifecycle.cancel(live, witness)
    return Sequel()


def _take_answer_about_fork(live: LiveRun, answer: str) -> None:
    if answer == consent.ALLOW:
        live.record(Configured({"options": {**live.run.settings.options, "--allow-fork": True}}))
    else:
        live.record(Configured({}))


def _take_answer_about_command(live: LiveRun, question: Question, answer: str) -> None:
    """Takes up the handoff that waited for the answer, if one did."""
    consent.take_answer(live, question, answer)
    if not question.worker:
        return
    feedback = handoff.try_again(live, question.step).feedback
    if feedback:
        live.record(Mailed(question.worker, feedback))


def _agrees_to_start(live: LiveRun, question: Question, answer: str) -> bool:
    if question.kind == "branch":
        return branch.take_answer(live, question, answer)
    if question.kind == remedies.KIND:
        return remedies.take_answer(live, question, answer)
    if question.kind == "cost":
        return answer == GO_ON
    return permission.take_answer(live, question, answer)
