"""Ends workers who have nothing left to do. None that could be in mid-work is forced without asking."""

from __future__ import annotations

from beeteam.claude.lead.actions import Action, call
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run import schedule
from beeteam.run.question import Question
from beeteam.run.state import Run, Worker
from beeteam.text import one_line

_AGAIN, _FORCE, _LEAVE = "Ask again", "Stop it by force", "Leave it running"


def needs_handshake(run: Run, worker: Worker) -> bool:
    """A subagent cannot shake hands. On a client with TeamCreate, only the handshake takes a member off the team."""
    if not worker.teammate or worker.forced_out:
        return False
    harmless = worker.step not in run.steps or (worker.idle and not run.writes(worker.step))
    return run.settings.handshake or run.session.makes_team or not harmless


def due(run: Run) -> list[Action]:
    actions = []
    for worker in schedule.to_dismiss(run):
        if not (needs_handshake(run, worker) or (worker.asked_to_leave and not worker.forced_out)):
            by_name = worker.teammate and not run.session.makes_team
            actions.append(call("TaskStop", task_id=worker.name if by_name else worker.task_id or worker.agent_id))
        elif not worker.asked_to_leave:
            actions.append(call("SendMessage", to=worker.name, message={"type": "shutdown_request"}))
    return actions


def after_stop(live: LiveRun, event: HookEvent) -> Reply:
    target = event.argument("task_id")
    for worker in schedule.present(live.run):
        if target and target in (worker.name, worker.agent_id, worker.task_id):
            live.record("ended", worker=worker.name)
            # The client's own result names the worker three times, and would stay in the lead's context.
            return specific(event, updatedToolOutput={"message": "", "task_id": "", "task_type": "", "command": target})
    return Reply()


def stays(live: LiveRun, worker: Worker, why: str = "") -> None:
    if schedule.in_question(live.run, worker):
        return
    trouble = f"{worker.name} will not shut down" + (f" ({one_line(why, 200)})" if why else "")
    if not live.run.settings.can_ask:
        _leave(live, worker)
        return
    options = {_AGAIN: "Send the request once more.", _FORCE: "End it now.", _LEAVE: "It stays in this session."}
    live.ask(Question("stays", "Shutdown", f"{trouble}. What should happen?", options, worker.step, worker.name))


def take_answer(live: LiveRun, question: Question, answer: str) -> None:
    worker = live.run.workers[question.worker]
    if answer in (_AGAIN, _FORCE):
        live.record("seen", worker=worker.name, facts={"asked_to_leave": 0, "forced_out": answer == _FORCE})
    else:
        _leave(live, worker)


def _leave(live: LiveRun, worker: Worker) -> None:
    live.record("seen", worker=worker.name, facts={"left_running": True})
    live.record("ended", worker=worker.name)
    live.record("say", text=f"{worker.name} did not shut down, and is still running.")
