"""Puts the run's questions to the user, through the lead."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run.question import Question

AT_ONCE = 4  # the client's limit


def to_calls(asked: list[Question]) -> list[Action]:
    """Returns the one call that asks as many of the questions as the client allows, or no call."""
    if not asked:
        return []
    questions = [
        {
            "question": question.text,
            "header": question.header,
            "multiSelect": False,
            "options": [{"label": label, "description": text} for label, text in question.options.items()],
        }
        for question in asked[:AT_ONCE]
    ]
    return [call("AskUserQuestion", questions=questions)]


def after_asking(live: LiveRun, event: HookEvent) -> Reply:
    """Takes the user's answers, and keeps the lead from acting on one that the engine acts on."""
    from beeteam.claude import answering  # slow to load, since an answer can start a run

    answers = event.response.mapping("answers")
    # The lead answers any other text.
    chosen = any(str(answers.get(question.text)) in question.options for question in live.run.questions)
    lines = answering.take_all(live, answers, event)
    if not (live.run.result and chosen):
        return Reply()
    reply = specific(event, additionalContext="bee-team acts on this answer itself. End your turn.")
    if lines:
        reply.output["systemMessage"] = "\n".join(lines)
    return reply
