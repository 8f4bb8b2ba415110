"""Puts the run's questions to the user, and acts on the answers."""

from __future__ import annotations

from beeteam.claude.lead import offer, shutdown
from beeteam.claude.lead.actions import Action, call
from beeteam.engine import consent, plan_approval, recovery
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply
from beeteam.run.question import Question
from beeteam.run.state import Run

_AT_ONCE = 4  # the client's limit


def to_ask(run: Run) -> list[Action]:
    questions = [
        {
            "question": question.text,
            "header": question.header,
            "multiSelect": False,
            "options": [{"label": label, "description": text} for label, text in question.options.items()],
        }
        for question in run.questions[:_AT_ONCE]
    ]
    return [call("AskUserQuestion", questions=questions)] if questions and run.session.id else []


def after_asking(live: LiveRun, event: HookEvent) -> Reply:
    answers = event.response.mapping("answers")
    for question in list(live.run.questions):
        if question.text in answers and question in live.run.questions:
            if question.kind == offer.KIND:
                return offer.take_answer(live, event, question, str(answers[question.text]))
            answer(live, question, str(answers[question.text]))
    return Reply()


def answer(live: LiveRun, question: Question, given: str) -> None:
    """Free text is never taken for a yes."""
    # These load pydantic, which only an answer needs.
    from beeteam.claude.skills import delivery
    from beeteam.engine import handoff
    from beeteam.engine.cost import GO_ON

    live.record("answered", question=question.text, answer=given)
    if question.kind == "consent":
        delivery.take_consent(live, given)
    elif question.kind == "no_skills":
        delivery.choose_without_skills(live, given)
    elif question.kind in ("blocked", "lost"):
        recovery.take_answer(live, question, given)
    elif question.kind == "stays":
        shutdown.take_answer(live, question, given)
    elif question.kind == "plan":
        plan_approval.take_answer(live, question, given)
    elif question.kind == "command" and question.step:
        consent.take_answer(live, question, given)
        if feedback := handoff.try_again(live, question.step):
            recovery.tell(live, live.run.workers[question.worker], feedback)
    elif not (given == GO_ON if question.kind == "cost" else consent.take_answer(live, question, given)):
        live.record("cancelled")
    elif not live.run.questions:
        delivery.provide(live)
