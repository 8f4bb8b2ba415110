"""What becomes of a step whose worker cannot finish it."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.events.course import BackedOff, Paused
from beeteam.run.events.steps import Failed
from beeteam.run.events.user import Say, Show, UserAnswered
from beeteam.run.events.workers import Mailed, Respawned, Seen
from beeteam.run.question import Question
from beeteam.run.worker import Worker
from beeteam.text import duration, one_line

RESPAWN = "Respawn"
SKIP = "Skip the step"
WAIT = "Keep waiting"
GUESS = "Use your judgement"
_BACK_OFF_SECONDS = (4, 8, 16, 32, 60, 120, 300, 300, 600, 600)
_HEADLESS_BACK_OFFS = 4  # A build should fail within minutes, and can be resumed.
_SKIPPING = "The run goes on, and the report is marked incomplete."


def back_off(live: LiveRun, worker: Worker, error: str) -> None:
    """Has the worker go on after a pause, with its work kept. A rate limit or an overload is no fault of its own."""
    run = live.run
    live.record(Mailed(worker.name, "The provider turned your last request away. Go on with your step."))
    if run.retry_at or run.paused:
        return
    waits: tuple[int, ...] = _BACK_OFF_SECONDS
    if not run.settings.can_ask:
        waits = waits[:_HEADLESS_BACK_OFFS]
    trouble = f"The provider turns requests away ({one_line(error, 120)})"
    if run.back_offs < len(waits):
        live.record(Show(f"{trouble}. Trying again in {duration(waits[run.back_offs])}."))
        live.record(BackedOff(live.now() + waits[run.back_offs]))
    else:
        live.record(Say(f"{trouble}, so {run.name} is paused. Go on with: /team:resume {run.name}"))
        live.record(Paused(trouble, quietly=True))


def api_error(live: LiveRun, worker: Worker, error: str) -> None:
    """Replaces a worker whose request to the model failed."""
    retry_once(live, worker, f"{worker.name} hit an error: {one_line(error, 200)}")


def retry_once(live: LiveRun, worker: Worker, trouble: str) -> None:
    """Gives the step a new worker, or gives it up if it has had one already."""
    progress = live.run.steps[worker.step]
    if progress.replaced:
        give_up(live, worker.step, trouble)
        return
    live.record(Respawned(worker.step, worker.name, unasked=True))
    live.record(Show(f"{trouble}. {progress.worker} takes over {worker.step}."))


def turn_limit(live: LiveRun, worker: Worker) -> None:
    """Lets a worker go on past its turn limit once. The second time, it asks the user or gives the step up."""
    trouble = f"{worker.name} reached its turn limit twice"
    if "turn limit" not in worker.told:
        live.record(Seen(worker.name, {"continued": True}))
        live.record(Mailed(worker.name, "You reached your turn limit. Continue, and hand off soon."))
    elif live.run.settings.can_ask:
        _offer(live, worker, trouble)
    else:
        give_up(live, worker.step, trouble)


def gone(live: LiveRun, worker: Worker) -> None:
    """Asks the user about a worker that has died, or replaces it if no one can be asked."""
    trouble = f"{worker.name} is gone, and left no handoff"
    if live.run.settings.can_ask:
        _offer(live, worker, trouble)
    else:
        retry_once(live, worker, trouble)


def silent(live: LiveRun, worker: Worker, seconds: float) -> None:
    """Asks the user about a worker that has gone silent, or replaces it if no one can be asked."""
    if seconds >= 120:
        trouble = f"{worker.name} has been silent for {seconds / 60:.0f} minutes"
    else:
        trouble = f"{worker.name} has been silent for {seconds:.0f} seconds"
    if live.run.settings.can_ask:
        _offer(live, worker, trouble, **{WAIT: "You are asked again later."})
    else:
        retry_once(live, worker, trouble)


def _offer(live: LiveRun, worker: Worker, trouble: str, **more: str) -> None:
    if not schedule.in_question(live.run, worker):
        options = {RESPAWN: "A new worker starts the step, with all handoffs so far.", SKIP: _SKIPPING, **more}
        live.ask(Question("lost", "Worker", f"{trouble}. What about {worker.step}?", options, worker.step, worker.name))


def blocked(live: LiveRun, step: str, question: str) -> None:
    """Puts a blocked worker's question to the user, or fails its step if no one can be asked."""
    worker = live.run.workers.get(live.run.steps[step].worker)
    if not (worker and live.run.settings.can_ask):
        live.record(Failed(step, f"it was blocked, with no one to ask: {one_line(question, 500)}"))
    elif worker.state != "parked":
        live.record(Seen(worker.name, {"parked": True}))
        options = {GUESS: "The worker decides, and says what it assumed. Or type your answer.", SKIP: _SKIPPING}
        text = f"{worker.name} asks: {one_line(question, 1000)}"
        live.ask(Question("blocked", "Question", text, options, step, worker.name))


def take_answer(live: LiveRun, question: Question, answer: str) -> None:
    """Acts on the user's answer about a worker that is blocked or lost."""
    worker = live.run.workers[question.worker]
    if answer == SKIP:
        live.record(Failed(worker.step, f"you skipped it ({one_line(question.text, 300)})"))
    elif question.kind == "blocked":
        exchange = f"{question.text}\nThe user answers: {answer}"
        live.record(UserAnswered(worker.step, exchange))
        live.record(Mailed(worker.name, f"{exchange}\nGo on with your step, then hand off."))
    elif answer == RESPAWN:
        live.record(Respawned(worker.step, worker.name, unasked=False))
    else:
        live.record(Seen(worker.name, {"heard_of": live.now()}))


def give_up(live: LiveRun, step: str, reason: str) -> None:
    """Fails the step, unless a handoff went back only for its citations: that counts, with the false ones marked."""
    progress = live.run.steps[step]
    if progress.retries["citations"] and progress.commit == live.run.head:
        # These load pydantic, which the other outcomes do without.
        from beeteam.engine.handoffs.acceptance import finish
        from beeteam.engine.handoffs.stored_handoffs import DRAFT

        finish(live, step, DRAFT.of(step).require(live.folder))
    if not progress.settled:
        live.record(Failed(step, reason))
