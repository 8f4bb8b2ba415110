"""Events in the life of a worker, the probe included."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from beeteam.names import PROBE_STEP
from beeteam.run.events.registry import event, release
from beeteam.run.message import IDLE_HOOK, TURN_END
from beeteam.run.session import Probe
from beeteam.run.state import Run
from beeteam.run.worker import Facts, Worker


@event("spawned")
class Spawned(NamedTuple):
    step: str
    call: str
    label: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if progress.state == "waiting":
            progress.state = "running"
            progress.started = progress.started or at
            worker = Worker(progress.worker, self.step, self.call, self.label, at, notes_heard=len(run.notes))
            run.workers[worker.name] = worker
            progress.commit = run.head
            progress.read = len(progress.inbox)
            run.paused = ""


@event("spawn_lost")
class SpawnLost(NamedTuple):
    """The client refused the spawn, or it failed."""

    worker: str

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers.get(self.worker)
        if worker and worker.kind == "unconfirmed":
            del run.workers[worker.name]
            if run.probe and run.probe.name == worker.name:
                if run.probe.state == "running":
                    run.probe.state = "due"
            elif worker.step in run.steps and run.steps[worker.step].state == "running":
                run.steps[worker.step].state = "waiting"


@event("seen")
class Seen(NamedTuple):
    """The client has shown that the worker exists, and told something about it."""

    worker: str
    facts: Facts

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers.get(self.worker)
        if not worker:
            return
        if worker.kind == "unconfirmed":
            run.lead.repeats = 0
        worker.learn(self.facts)


@event("ended")
class Ended(NamedTuple):
    worker: str

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers.get(self.worker)
        if not worker:
            return
        if worker.present:
            run.lead.repeats = 0
        worker.end()
        if worker.step in run.steps and run.steps[worker.step].worker == worker.name:
            run.steps[worker.step].awaits -= {TURN_END, IDLE_HOOK}
        run.questions = [asked for asked in run.questions if asked.kind != "stays" or asked.worker != worker.name]


@event("respawned")
class Respawned(NamedTuple):
    """The step goes back to waiting, for a worker with a new name and a clean record."""

    step: str
    worker: str
    unasked: bool = False

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        if progress.state == "running" and progress.worker == self.worker:
            about_plan = [asked for asked in run.questions if asked.kind == "plan" and asked.step == self.step]
            release(run, self.step)
            run.questions += about_plan  # The plan stands, whoever carries it out.
            progress.state = "waiting"
            progress.worker = run.free_name(progress.step.role)
            progress.retries = Counter()
            progress.objection = ""
            if self.unasked:
                progress.replaced = True


@event("mailed")
class Mailed(NamedTuple):
    worker: str
    text: str

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers[self.worker]
        if worker.needed:
            worker.park()
            worker.mail.append(self.text)


@event("delivered")
class Delivered(NamedTuple):
    """The worker's mail, and the user's notes that it had not heard, were sent."""

    worker: str

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers[self.worker]
        if worker.mail or worker.notes_heard < len(run.notes):
            if worker.mail and worker.state == "parked":
                worker.state = "working"
            worker.mail = []
            worker.notes_heard = len(run.notes)
            worker.activity = "busy"
            worker.heard_of = at
            run.lead.repeats = 0


@event("asked_to_leave")
class AskedToLeave(NamedTuple):
    worker: str

    def apply(self, run: Run, at: float) -> None:
        worker = run.workers[self.worker]
        worker.asked_to_leave = at
        worker.leave_requests = worker.leave_requests + 1
        run.lead.repeats = 0


@event("probe_wanted")
class ProbeWanted(NamedTuple):
    name: str

    def apply(self, run: Run, at: float) -> None:
        run.probe = Probe(self.name)


@event("probe_spawned")
class ProbeSpawned(NamedTuple):
    call: str
    label: str

    def apply(self, run: Run, at: float) -> None:
        if run.probe and run.probe.state == "due":
            run.probe.state = "running"
            run.probe.started = at
            run.workers[run.probe.name] = Worker(run.probe.name, PROBE_STEP, self.call, self.label, at)


@event("probe_answered")
class ProbeAnswered(NamedTuple):
    answer: str  # right, wrong, or empty for none

    def apply(self, run: Run, at: float) -> None:
        if run.probe and run.probe.state == "running":
            run.probe.state = "answered"
            run.probe.answer = self.answer
            release(run, PROBE_STEP)


@event("probe_judged")
class ProbeJudged(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        if run.probe and run.probe.state != "judged":
            run.probe.state = "judged"
            release(run, PROBE_STEP)
