"""Takes the user's answer in a session, under either driver."""

from __future__ import annotations

from beeteam.claude import processes
from beeteam.claude.skills import delivery
from beeteam.claude.slash import start
from beeteam.claude.witness import Transcripts
from beeteam.engine import answers, lifecycle
from beeteam.engine.starting.request import flag_words
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.run.question import Question


def take_all(live: LiveRun, by_question: dict[str, str], event: HookEvent) -> list[str]:
    """Takes the answers of one dialog, by their questions' texts. No branch is made for a run that another one ends."""
    lines = []
    for question in sorted(live.run.questions, key=lambda question: question.kind == "branch"):
        if question.text in by_question and question in live.run.questions:
            lines += take(live, question, str(by_question[question.text]), event)
    return lines


def take(live: LiveRun, question: Question, answer: str, event: HookEvent) -> list[str]:
    """Takes one answer, starts any run that it asks for, and returns what to tell the user at once.

    `event` has the session's fields, for a run that the answer starts.
    """
    run = live.run
    if delivery.take_answer(live, question, answer):
        return []
    sequel = answers.take(live, question, answer, Transcripts())
    if not (run.announced or run.questions or run.cancelled):
        delivery.provide(live)
    if not sequel.request:
        return list(sequel.told)
    lifecycle.close(live)
    inherited = {"driver": run.driver, "sandbox_folder": run.session.sandbox_folder}
    typed = HookEvent({"pid": processes.client_pid(), **event.fields, **inherited})
    again = " ".join([f"/team:{sequel.recipe}", *flag_words(sequel.request)])
    with live.released():
        try:
            start.open_run(live.root, typed, start.built_in(live.root, sequel.recipe), sequel.request)
        except Refusal as refusal:
            return [*sequel.told, f"{refusal}\nThen: {again}"]
    return list(sequel.told)
