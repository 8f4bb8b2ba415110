"""Events in the life of a worker, the probe included."""

from __future__ import annotations

from beeteam.names import PROBE_STEP
from beeteam.run.events.registry import reducer, release
from beeteam.run.session import Probe
from beeteam.run.state import Event, Run, Worker


@reducer
def spawned(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    if progress.state == "waiting":
        progress.state, progress.started = "running", progress.started or event["at"]
        run.workers[progress.worker] = Worker(
            progress.worker, event["step"], event["call"], event["label"], event["at"]
        )
        progress.commit, progress.read, run.paused = run.head, len(progress.inbox), ""


@reducer
def spawn_lost(run: Run, event: Event) -> None:
    worker = run.workers.get(event["worker"])
    if worker and not worker.confirmed:
        del run.workers[worker.name]
        if run.probe and run.probe.name == worker.name:
            run.probe.state = "due" if run.probe.state == "running" else run.probe.state
        elif worker.step in run.steps and run.steps[worker.step].state == "running":
            run.steps[worker.step].state = "waiting"


@reducer
def seen(run: Run, event: Event) -> None:
    """The client has shown that the worker exists, and told something about it."""
    if worker := run.workers.get(event["worker"]):
        if not worker.confirmed:
            worker.confirmed, run.lead.repeats = True, 0
        for key, value in event["facts"].items():
            if key == "transcript":
                worker.transcripts.append(value)
            else:
                setattr(worker, key, value)


@reducer
def ended(run: Run, event: Event) -> None:
    worker = run.workers.get(event["worker"])
    if worker and not worker.ended:
        worker.ended, worker.awaits_permission, run.lead.repeats = True, "", 0
        run.questions = [q for q in run.questions if (q.kind, q.worker) != ("stays", worker.name)]


@reducer
def respawned(run: Run, event: Event) -> None:
    """The step goes back to waiting, for a worker with a new name and a clean record."""
    progress = run.steps[event["step"]]
    if progress.state == "running" and progress.worker == event["worker"]:
        about_plan = [
            question for question in run.questions if (question.kind, question.step) == ("plan", event["step"])
        ]
        release(run, event["step"])
        run.questions += about_plan  # The plan stands, whoever carries it out.
        progress.state, progress.worker = "waiting", run.free_name(progress.step.role)
        progress.nudges = progress.bounces = progress.malformed = 0
        progress.held = ""
        progress.retried |= event["unasked"]


@reducer
def user_said(run: Run, event: Event) -> None:
    run.steps[event["step"]].answers.append(event["text"])


@reducer
def mailed(run: Run, event: Event) -> None:
    worker = run.workers[event["worker"]]
    if not worker.released:
        worker.parked = True
        worker.mail.append(event["text"])


@reducer
def delivered(run: Run, event: Event) -> None:
    worker = run.workers[event["worker"]]
    if worker.mail:
        worker.mail, worker.parked, worker.idle, worker.heard_of = [], False, False, event["at"]
        run.lead.repeats = 0


@reducer
def asked_to_leave(run: Run, event: Event) -> None:
    run.workers[event["worker"]].asked_to_leave, run.lead.repeats = event["at"], 0


@reducer
def probe_wanted(run: Run, event: Event) -> None:
    run.probe = Probe(event["name"])


@reducer
def probe_spawned(run: Run, event: Event) -> None:
    if run.probe and run.probe.state == "due":
        run.probe.state, run.probe.started = "running", event["at"]
        run.workers[run.probe.name] = Worker(run.probe.name, PROBE_STEP, event["call"], event["label"], event["at"])


@reducer
def probe_answered(run: Run, event: Event) -> None:
    if run.probe and run.probe.state == "running":
        run.probe.state, run.probe.answer = "answered", event["answer"]
        release(run, PROBE_STEP)


@reducer
def probe_judged(run: Run, event: Event) -> None:
    if run.probe and run.probe.state != "judged":
        run.probe.state = "judged"
        release(run, PROBE_STEP)
