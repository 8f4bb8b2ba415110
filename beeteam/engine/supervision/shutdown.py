"""Ends workers who have nothing left to do. None that could be in mid-work is forced without asking."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.names import PROBE_STEP
from beeteam.run import schedule
from beeteam.run.events.user import Say
from beeteam.run.events.workers import Seen
from beeteam.run.question import Question
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.text import one_line

_AGAIN = "Ask again"
_FORCE = "Stop it by force"
_LEAVE = "Leave it running"


def needs_handshake(run: Run, worker: Worker) -> bool:
    """Says whether the worker must be asked to leave, and not just stopped.

    A subagent cannot shake hands. On a client with TeamCreate, only the handshake takes a member off the team.
    """
    if not worker.teammate or worker.activity == "stuck":
        return False
    writes = worker.step in run.steps and run.writes(worker.step)
    harmless = worker.step == PROBE_STEP or (worker.activity == "idle" and not writes)
    return run.settings.handshake or run.session.makes_team or not harmless


def due(run: Run) -> list[Worker]:
    """Returns the workers to stop now. One that was asked to leave is given time to answer."""
    return [worker for worker in schedule.to_dismiss(run) if not worker.asked_to_leave or worker.activity == "stuck"]


def stays(live: LiveRun, worker: Worker, why: str = "") -> None:
    """Asks the user about a worker that has refused to leave, or has not answered in time."""
    if schedule.in_question(live.run, worker):
        return
    trouble = f"{worker.name} will not shut down"
    if why:
        trouble += f" ({one_line(why, 200)})"
    if not live.run.settings.can_ask:
        _leave(live, worker)
        return
    options = {_AGAIN: "Send the request once more.", _FORCE: "End it now.", _LEAVE: "It stays in this session."}
    live.ask(Question("stays", "Shutdown", f"{trouble}. What should happen?", options, worker.step, worker.name))


def take_answer(live: LiveRun, question: Question, answer: str) -> None:
    """Acts on the user's answer about a worker that will not leave."""
    worker = live.run.workers[question.worker]
    if answer in (_AGAIN, _FORCE):
        live.record(Seen(worker.name, {"asked_to_leave": 0, "forced_out": answer == _FORCE}))
    else:
        _leave(live, worker)


def _leave(live: LiveRun, worker: Worker) -> None:
    live.record(Seen(worker.name, {"left_running": True}))
    live.record(Say(f"{worker.name} did not shut down, and is still running."))
