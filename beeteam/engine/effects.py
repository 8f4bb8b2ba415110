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
    """Start a step's worker. `workers.start` marks it as done, and gives the brief."""

    step: str
    worker: str
    label: str  # what the client lists it as
    kind: Literal["probe", "delegator", "writer", "investigator"]
    role: Role
    cwd: str = ""  # its copy of the project, if it has one


class MessageWorker(NamedTuple):
    """Send a worker its mail. The event Delivered marks it as done, or else `workers.unreachable`."""

    worker: Worker
    text: str


class StopWorker(NamedTuple):
    """Stop a worker. The event Ended marks it as done, or with the handshake AskedToLeave."""

    worker: Worker
    handshake: bool


class AskUser(NamedTuple):
    """Put a question to the user. `answers.take` marks it as done."""

    question: Question


class RunCommand(NamedTuple):
    """Ask the client whether a command may run. `client_commands.done` marks it as done."""

    command: ClientCommand


class Tell(NamedTuple):
    """Show the user a line. The event Shown marks all progress lines as done, and Said all others."""

    text: str
    progress: ProgressLine | None = None  # None for what the user must hear


class ShowReport(NamedTuple):
    """Show the user the report. The event ReportShown marks it as done."""

    result: str


class WakeAt(NamedTuple):
    """Call `lifecycle.advance` at that time, if nothing else has happened by then."""

    time: float


Effect = Union[StartWorker, MessageWorker, StopWorker, AskUser, RunCommand, Tell, ShowReport, WakeAt]


def due(run: Run) -> list[Effect]:
    """Returns all that the driver must do now, in order."""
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
    wake = deadline(run)
    if wake:
        effects.append(WakeAt(wake))
    return effects


def starts(run: Run) -> list[StartWorker]:
    """Returns the workers to start now. A step that needs a copy waits until it has one."""
    if run.probe and run.probe.state == "due":
        return [start(run, PROBE_STEP)]
    return [start(run, step) for step in schedule.due(run) if run.steps[step].copy or not run.steps[step].step.copy]


def start(run: Run, step: str) -> StartWorker:
    """Returns the effect that starts the step's worker."""
    if run.probe and step == PROBE_STEP:
        return StartWorker(step, run.probe.name, step, "probe", Role(PROBE_STEP, tools=[]))
    name = run.steps[step].worker
    copy = run.steps[step].copy
    # The client lists teammates by their labels, so a second worker on a step needs a label of its own.
    is_second = any(other.step == step and other.name != name for other in run.workers.values())
    label = name if is_second else step
    return StartWorker(step, name, label, _kind_of_worker(run, step), run.role(step), copy.path if copy else "")


def _kind_of_worker(run: Run, step: str) -> Literal["delegator", "writer", "investigator"]:
    if run.role(step).subagents:
        return "delegator"
    if run.writes(step):
        return "writer"
    return "investigator"


def messages(run: Run) -> list[MessageWorker]:
    """Returns a message for each worker that has mail, unless the run must not spend tokens now."""
    if run.over_budget or run.retry_at:
        return []
    addressed = [MessageWorker(worker, mail_for(run, worker)) for worker in schedule.present(run)]
    return [message for message in addressed if message.text]


def mail_for(run: Run, worker: Worker) -> str:
    """Returns the worker's mail and the user's new notes, as one text. Notes alone do not wake a parked worker."""
    texts = list(worker.mail)
    is_listening = worker.mail or (worker.state == "working" and worker.kind != "unconfirmed")
    if is_listening and worker.step != PROBE_STEP:
        texts += [f"A note from the user:\n{fenced(note)}" for note in run.notes[worker.notes_heard :]]
    return "\n\n".join(texts)


def deadline(run: Run) -> float:
    """Returns the next time at which something is due with no event to bring it about, or 0."""
    leaving = (schedule.leave_deadline(run, worker) for worker in run.workers.values())
    return min(filter(None, [run.retry_at, schedule.probe_deadline(run), *leaving]), default=0)
