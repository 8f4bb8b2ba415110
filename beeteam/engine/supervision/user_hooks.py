"""Lets the user's own TeammateIdle and TaskCompleted hooks hold a step whose handoff is accepted.

Such a step is done but not final: its worker stays, and nothing builds on it. A hook's objection is a message to the
step, so it reopens the step as a late message does, within the same bound, and is else listed in the report.
"""

from __future__ import annotations

from beeteam.engine import effects
from beeteam.engine.transaction import LiveRun
from beeteam.run.events.teamwork import HooksAwaited, HooksPassed, Posted
from beeteam.run.events.workers import Delivered
from beeteam.run.message import IDLE_HOOK, TURN_END, Message
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.text import printable

_MAX_WORDS = 4000


def expect_idle(live: LiveRun, worker: Worker) -> None:
    """Has the step wait for TeammateIdle. Call it before a handoff after which the turn ends in the usual way."""
    if worker.teammate and worker.owes_handoff and IDLE_HOOK in live.run.session.hooks:
        live.record(HooksAwaited(worker.step, [TURN_END, IDLE_HOOK]))


def awaits(run: Run, worker: Worker, hook: str) -> bool:
    """Says whether the worker's step waits for that hook."""
    progress = run.steps.get(worker.step)
    return bool(progress and progress.worker == worker.name and hook in progress.awaits)


def turn_ended(live: LiveRun, worker: Worker) -> None:
    """Records that the worker's turn is over, so that the hooks run next."""
    if awaits(live.run, worker, TURN_END):
        live.record(HooksPassed(worker.step, [TURN_END]))


def stop_waiting(live: LiveRun, worker: Worker) -> None:
    """Ends the step's wait for TeammateIdle, since the worker has gone idle or is not going to."""
    if awaits(live.run, worker, IDLE_HOOK):
        live.record(HooksPassed(worker.step, [TURN_END, IDLE_HOOK]))


def objected(live: LiveRun, step: str, hook: str, words: str) -> None:
    """Posts a hook's refusal of the work as a message to the step, and ends the wait for the hooks."""
    progress = live.run.steps[step]
    text = printable(words).strip()[-_MAX_WORDS:]
    with live.at_once():
        live.record(Posted(Message(f"the user's {hook} hook", progress.worker, text, recipients=[step])))
        live.record(HooksPassed(step, sorted(progress.awaits)))


def objection_to(live: LiveRun, worker: Worker, hook: str, words: str) -> str | None:
    """Posts a hook's refusal, and returns what to tell the worker, or None if it may be held no more."""
    objected(live, worker.step, hook, words)
    if not worker.mail:
        return None
    mail = effects.mail_for(live.run, worker)
    live.record(Delivered(worker.name))
    return mail
