"""What becomes of a step whose worker cannot finish it."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.question import Question
from beeteam.run.state import Worker
from beeteam.text import one_line

RESPAWN, SKIP, WAIT, GUESS = "Respawn", "Skip the step", "Keep waiting", "Use your judgement"
_SKIPPING = "The run goes on, and the report is marked incomplete."


def api_error(live: LiveRun, worker: Worker, error: str) -> None:
    retry_once(live, worker, f"{worker.name} hit an error: {one_line(error, 200)}")


def retry_once(live: LiveRun, worker: Worker, trouble: str) -> None:
    progress = live.run.steps[worker.step]
    if progress.retried:
        _give_up(live, worker, trouble)
        return
    live.record("respawned", step=worker.step, worker=worker.name, unasked=True)
    live.record("note", text=f"{trouble}. {progress.worker} takes over {worker.step}.")


def turn_limit(live: LiveRun, worker: Worker) -> None:
    trouble = f"{worker.name} reached its turn limit twice"
    if not worker.continued:
        live.record("seen", worker=worker.name, facts={"continued": True})
        live.record("mailed", worker=worker.name, text="You reached your turn limit. Continue, and hand off soon.")
    elif live.run.settings.can_ask:
        _offer(live, worker, trouble)
    else:
        _give_up(live, worker, trouble)


def gone(live: LiveRun, worker: Worker) -> None:
    trouble = f"{worker.name} is gone, and left no handoff"
    if live.run.settings.can_ask:
        _offer(live, worker, trouble)
    else:
        retry_once(live, worker, trouble)


def silent(live: LiveRun, worker: Worker, seconds: float) -> None:
    long = f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
    trouble = f"{worker.name} has been silent for {long}"
    if live.run.settings.can_ask:
        _offer(live, worker, trouble, **{WAIT: "You are asked again later."})
    else:
        retry_once(live, worker, trouble)


def _offer(live: LiveRun, worker: Worker, trouble: str, **more: str) -> None:
    if not schedule.in_question(live.run, worker):
        options = {RESPAWN: "A new worker starts the step, with all handoffs so far.", SKIP: _SKIPPING, **more}
        live.ask(Question("lost", "Worker", f"{trouble}. What about {worker.step}?", options, worker.step, worker.name))


def blocked(live: LiveRun, step: str, question: str) -> None:
    worker = live.run.workers.get(live.run.steps[step].worker)
    if not (worker and live.run.settings.can_ask):
        live.record("failed", step=step, reason=f"it was blocked, with no one to ask: {one_line(question, 500)}")
    elif not worker.parked:
        live.record("seen", worker=worker.name, facts={"parked": True})
        options = {GUESS: "The worker decides, and says what it assumed. Or type your answer.", SKIP: _SKIPPING}
        live.ask(
            Question(
                "blocked", "Question", f"{worker.name} asks: {one_line(question, 1000)}", options, step, worker.name
            )
        )


def take_answer(live: LiveRun, question: Question, answer: str) -> None:
    worker = live.run.workers[question.worker]
    if answer == SKIP:
        live.record("failed", step=worker.step, reason=f"you skipped it ({one_line(question.text, 300)})")
    elif question.kind == "blocked":
        told = f"{question.text}\nThe user answers: {answer}"
        live.record("user_said", step=worker.step, text=told)
        tell(live, worker, f"{told}\nGo on with your step, then hand off.")
    elif answer == RESPAWN:
        live.record("respawned", step=worker.step, worker=worker.name, unasked=False)
    else:
        live.record("seen", worker=worker.name, facts={"heard_of": live.now()})


def tell(live: LiveRun, worker: Worker, text: str) -> None:
    """If the worker is no longer there, a new one starts, and its brief holds what was said."""
    if worker.ended:
        live.record("respawned", step=worker.step, worker=worker.name, unasked=False)
    else:
        live.record("mailed", worker=worker.name, text=text)


def _give_up(live: LiveRun, worker: Worker, trouble: str) -> None:
    from beeteam.engine.handoff import give_up  # loads pydantic, which the other outcomes do without

    give_up(live, worker.step, trouble)
