"""From report to action. Nothing is filed or fixed until the user says so."""

from __future__ import annotations

from beeteam.claude import processes
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run.question import Question
from beeteam.run.stored import dump
from beeteam.text import count

KIND = "offer"
FILE, DEVELOP, BOTH, NEITHER = "File issues", "Develop the fixes", "Both", "Neither"


def prepare(live: LiveRun, fixes: int, follow_ups: int) -> None:
    run = live.run
    if (
        not (run.recipe.offer and run.settings.offer and run.settings.can_ask and (fixes or follow_ups))
        or run.cancelled
    ):
        return
    options = {FILE: f"{count(follow_ups, 'follow-up')} on GitHub"} if follow_ups else {}
    if fixes:
        options[DEVELOP] = f"{count(fixes, 'fix', 'fixes')}, by /team:develop"
    if fixes and follow_ups:
        options[BOTH] = "File, then develop"
    live.record("offered", question=dump(Question(KIND, "Next", "What next?", {**options, NEITHER: "Stop"})))


def put(live: LiveRun) -> None:
    if question := live.run.offer:
        live.record("offered", question=None)
        live.ask(question)


def withdraw(live: LiveRun) -> None:
    """The user has moved on without answering, and is not asked again."""
    if live.run.offer:
        live.record("offered", question=None)
    for question in live.run.questions:
        if question.kind == KIND:
            live.record("answered", question=question.text, answer="")


def take_answer(live: LiveRun, event: HookEvent, question: Question, answer: str) -> Reply:
    # These load all that a new run needs.
    from beeteam.claude.slash.start import open_led_run
    from beeteam.engine.opening import Request
    from beeteam.report.issues import file_follow_ups

    live.record("answered", question=question.text, answer=answer)
    live.record("closed")
    told = []
    with live.released():
        if answer in (FILE, BOTH):
            told.append(file_follow_ups(live.folder))
        if answer in (DEVELOP, BOTH):
            typed = HookEvent({**event.fields, "pid": processes.client_pid()})
            request = Request(from_run=live.run.name, no_team=live.run.session.backend == "subagents")
            try:
                open_led_run(live.root, typed, "team:develop", request)
            except Refusal as refusal:
                told.append(f"{refusal}\nThen: /team:develop --from {live.run.name}")
    if answer not in question.options:  # The user's own words are for the lead.
        return Reply()
    reply = specific(event, additionalContext="bee-team acts on this answer itself. End your turn.")
    if told:
        reply.output["systemMessage"] = "\n".join(told)
    return reply
