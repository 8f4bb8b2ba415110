"""What a driver is asked to do, and which of those things are due.

An effect stays due until the driver reports it as done, so one that is lost is asked for again.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, Union

from beeteam.engine.supervision import shutdown
from beeteam.names import PROBE_STEP
from beeteam.run import schedule
from beeteam.run.claims import ClientCommand
from beeteam.run.progress_line import ProgressLine
from beeteam.run.question import Question
from beeteam.run.role import Role
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.text import fenced


class StartWorker(NamedTuple):
    """Done by `workers.start`, which gives the brief."""

    step: str
    worker: str
    label: str  # what the client lists it as
    kind: Literal["probe", "delegator", "writer", "investigator"]
    role: Role
    cwd: str = ""  # its copy of the project, if it has one


class MessageWorker(NamedTuple):
    """Done by the event Delivered, or by `workers.unreachable`."""

    worker: Worker
    text: str


class StopWorker(NamedTuple):
    """Done by the event Ended or, with the handshake, AskedToLeave."""

    worker: Worker
    handshake: bool


class AskUser(NamedTuple):
    """Done by `answers.take`."""

    question: Question


class RunCommand(NamedTuple):
    """A check for the client to run. Done by `client_commands.done`."""

    command: ClientCommand


class Tell(NamedTuple):
    """Done by the event Shown for all progress lines, and Said for all others."""

    text: str
    progress: ProgressLine | None = None  # None for what the user must hear


class ShowReport(NamedTuple):
    """Done by the event ReportShown."""

    result: str


class WakeAt(NamedTuple):
    """Call `lifecycle.advance` at that time, if nothing else has happened by then."""

    time: float


Effect = Union[StartWorker, MessageWorker, StopWorker, AskUser, RunCommand, Tell, ShowReport, WakeAt]


def due(run: Run) -> list[Effect]:
    effects: list[Effect] = [Tell(line.text, progress=line) for line in run.to_show]
    if not run.paused:
        effects += [StopWorker(worker, shutdown.needs_handshake(run, worker)) for worker in shutdown.due(run)]
        effects += messages(run)
        effects += starts(run)
        effects += [AskUser(question) for question in run.questions]
    effects += [RunCommand(command) for command in run.client_commands.values()]
    effects += [Tell(text) for text in run.to_say]
    if run.report_due:
        effects.append(ShowReport(run.result))
    if wake := deadline(run):
        effects.append(WakeAt(wake))
    return effects


def starts(run: Run) -> list[StartWorker]:
    if run.probe and run.probe.state == "due":
        return [start(run, PROBE_STEP)]
    return [start(run, step) for step in schedule.due(run) if run.steps[step].copy or not run.steps[step].step.copy]


def start(run: Run, step: str) -> StartWorker:
    if run.probe and step == PROBE_STEP:
        return StartWorker(step, run.probe.name, step, "probe", Role(PROBE_STEP, tools=[]))
    name, role = run.steps[step].worker, run.role(step)
    # The client lists teammates by their labels, so a second worker on a step needs a label of its own.
    label = name if any(other.step == step and other.name != name for other in run.workers.values()) else step
    copy = run.steps[step].copy
    kind: Literal["writer", "investigator"] = "writer" if run.writes(step) else "investigator"
    return StartWorker(step, name, label, "delegator" if role.subagents else kind, role, copy.path if copy else "")


def messages(run: Run) -> list[MessageWorker]:
    if run.over_budget or run.retry_at:
        return []
    return [MessageWorker(worker, text) for worker in schedule.present(run) if (text := mail_for(run, worker))]


def mail_for(run: Run, worker: Worker) -> str:
    """A parked worker is not woken for the user's notes: it gets them with its next mail."""
    listening = worker.mail or (worker.state == "working" and worker.kind != "unconfirmed")
    notes = run.notes[worker.notes_heard :] if listening and worker.step != PROBE_STEP else []
    return "\n\n".join([*worker.mail, *(f"A note from the user:\n{fenced(note)}" for note in notes)])


def deadline(run: Run) -> float:
    """The next time at which something is due with no event to bring it about, or 0."""
    leaving = (schedule.leave_deadline(run, worker) for worker in run.workers.values())
    return min(filter(None, [run.retry_at, schedule.probe_deadline(run), *leaving]), default=0)
