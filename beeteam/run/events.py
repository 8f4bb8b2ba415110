"""How each event changes a run. An event that does not fit the state, such as a repeat, changes nothing."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from beeteam.names import PROBE_STEP
from beeteam.run.plan import Plan, Step
from beeteam.run.state import Event, Probe, Progress, Question, Run, Seat, Settings, StepState, Worker

Reducer = Callable[[Run, Event], None]
_REDUCERS: dict[str, Reducer] = {}


def replay(events: Sequence[Event]) -> Run:
    first = events[0]
    run = Run(first["run"], Plan.load(first["plan"]), first["task"], Seat(**first["seat"]), first["at"])
    run.head = run.plan.subject.head
    run.forced = first["forced"]
    run.settings = Settings(**first["settings"])
    run.lead_transcripts = [run.seat.transcript] if run.seat.transcript else []
    for step in run.plan.steps:
        run.add_step(step)
    for event in events[1:]:
        apply(run, event)
    return run


def apply(run: Run, event: Event) -> None:
    _REDUCERS[event["type"]](run, event)


def reducer(function: Reducer) -> Reducer:
    _REDUCERS[function.__name__] = function
    return function


def _settle(run: Run, event: Event, state: StepState, note: str) -> Progress | None:
    progress = run.steps[event["step"]]
    if progress.settled or run.result:
        return None
    progress.state, progress.reason, progress.ended = state, event.get("reason", ""), event["at"]
    run.lead.notes.append(f"{event['step']} {state}: {note}")
    _release(run, event["step"])
    return progress


def _release(run: Run, step: str) -> None:
    for worker in run.workers.values():
        if worker.step == step:
            worker.released, worker.parked, worker.mail = True, False, []
    run.questions = [question for question in run.questions if question.step != step]


# Steps


@reducer
def accepted(run: Run, event: Event) -> None:
    if progress := _settle(run, event, "done", event["summary"]):
        progress.flags, progress.cut_short = event["flags"], event.get("cut_short", False)
        progress.assignments, progress.approves = event.get("assignments", []), event.get("approves", False)
        for recipient, text in event.get("messages", []):
            run.steps[recipient].inbox.append(text)


@reducer
def expanded(run: Run, event: Event) -> None:
    parent, steps = run.steps[event["step"]], [Step(**step) for step in event["steps"]]
    parent.rounds += 1
    parent.step = dataclasses.replace(parent.step, after=[*parent.step.after, *(step.id for step in steps)])
    for progress in run.children(event["step"]):
        progress.read = len(progress.inbox)
    order = list(run.steps)
    for step in steps:
        run.add_step(step)
    place = order.index(event["step"])
    run.steps = {name: run.steps[name] for name in [*order[:place], *(step.id for step in steps), *order[place:]]}


@reducer
def claimed(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    if not progress.step.role:
        progress.step = dataclasses.replace(progress.step, role=event["role"])
        progress.worker = run.free_name(event["role"])


@reducer
def joined(run: Run, event: Event) -> None:
    run.steps[event["step"]].state = "done"


@reducer
def reopened(run: Run, event: Event) -> None:
    """The step's work no longer holds, and a new worker does it again."""
    progress = run.steps[event["step"]]
    _release(run, event["step"])
    if progress.worker in run.workers:
        progress.worker = run.free_name(progress.step.role)
    progress.state, progress.ended, progress.commit, progress.approves = "waiting", 0, run.head, False
    progress.nudges = progress.bounces = progress.malformed = progress.holds = 0
    progress.held, progress.takes_over = "", False
    run.lead.notes.append(f"{event['step']} is open again: {event['reason']}")


@reducer
def tip_moved(run: Run, event: Event) -> None:
    run.head, run.moves = event["head"], run.moves + 1


@reducer
def told_of_tip(run: Run, event: Event) -> None:
    run.steps[event["step"]].commit = run.head


@reducer
def failed(run: Run, event: Event) -> None:
    _settle(run, event, "failed", event["reason"])


@reducer
def skipped(run: Run, event: Event) -> None:
    _settle(run, event, "skipped", event["reason"])


@reducer
def switched_on(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    if progress.state == "skipped":
        progress.state, progress.reason, progress.ended = "waiting", "", 0
        run.lead.notes.append(f"{event['step']} runs after all: {event['reason']}")


@reducer
def revived(run: Run, event: Event) -> None:
    run.steps[event["step"]].state = "running"


@reducer
def bounced(run: Run, event: Event) -> None:
    run.steps[event["step"]].bounces += 1


@reducer
def malformed(run: Run, event: Event) -> None:
    run.steps[event["step"]].malformed += 1


@reducer
def nudged(run: Run, event: Event) -> None:
    run.steps[event["step"]].nudges += 1


@reducer
def replied(run: Run, event: Event) -> None:
    run.calls[event["call"]] = event["feedback"]


@reducer
def tree_changed(run: Run, event: Event) -> None:
    for path in event["paths"]:
        run.changes.setdefault(path, event["steps"])


# Writers


@reducer
def added(run: Run, event: Event) -> None:
    run.add_step(Step(**event["spec"]))


@reducer
def plan_moved(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    progress.rejections += not event["state"]
    progress.plan, progress.nudges = event["state"], 0


@reducer
def remarked(run: Run, event: Event) -> None:
    run.steps[event["step"]].remarks.append(event["text"])


@reducer
def held_back(run: Run, event: Event) -> None:
    progress = run.steps[event["step"]]
    progress.held, progress.holds = event["reason"], progress.holds + 1


@reducer
def took_over(run: Run, event: Event) -> None:
    run.steps[event["step"]].takes_over = True


@reducer
def seen_red(run: Run, event: Event) -> None:
    run.frozen, run.test_command = sorted({*run.frozen, *event["files"]}), event["command"]


@reducer
def command_declined(run: Run, event: Event) -> None:
    run.declined += event["commands"]


@reducer
def reworked(run: Run, event: Event) -> None:
    run.reworks += 1


@reducer
def offered(run: Run, event: Event) -> None:
    run.offer = Question(**event["question"]) if event["question"] else None


# Workers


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
        _release(run, event["step"])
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


# The probe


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
        _release(run, PROBE_STEP)


@reducer
def probe_judged(run: Run, event: Event) -> None:
    if run.probe and run.probe.state != "judged":
        run.probe.state = "judged"
        _release(run, PROBE_STEP)


# The user


@reducer
def asked(run: Run, event: Event) -> None:
    run.questions.append(Question(**event["question"]))


@reducer
def answered(run: Run, event: Event) -> None:
    run.questions = [question for question in run.questions if question.text != event["question"]]
    run.lead.repeats = 0


# The lead


@reducer
def announced(run: Run, event: Event) -> None:
    run.lead.announced = True


@reducer
def turn(run: Run, event: Event) -> None:
    run.lead.user_turn, run.lead.prompted_in = event["user"], event["prompted_in"]


@reducer
def say(run: Run, event: Event) -> None:
    run.lead.says.append(event["text"])


@reducer
def note(run: Run, event: Event) -> None:
    run.lead.notes.append(event["text"])


@reducer
def notes_shown(run: Run, event: Event) -> None:
    run.lead.notes.clear()


@reducer
def block_given(run: Run, event: Event) -> None:
    run.lead.says.clear()
    run.lead.repeats += 1
    run.lead.tools_loaded += event["loaded"]
    run.lead.tasks_offered |= "TaskCreate" in event["tools"]


@reducer
def task_mirrored(run: Run, event: Event) -> None:
    task = run.lead.tasks.setdefault(event["step"], {})
    if any(task.get(key) != value for key, value in event["fields"].items()):
        task.update(event["fields"])
        run.lead.repeats = 0


@reducer
def tasks_off(run: Run, event: Event) -> None:
    run.lead.tasks_off = True


# The run


@reducer
def configured(run: Run, event: Event) -> None:
    run.settings = dataclasses.replace(run.settings, **event["settings"])


@reducer
def seated(run: Run, event: Event) -> None:
    old, run.seat = run.seat, Seat(**event["seat"])
    if run.seat.transcript not in run.lead_transcripts:
        run.lead_transcripts.append(run.seat.transcript)
    run.lead.tools_loaded = []
    if (old.session, old.pid) != (run.seat.session, run.seat.pid):
        run.lead.tasks, run.lead.tasks_offered, run.lead.tasks_off = {}, False, False
    if old.pid != run.seat.pid:
        run.lead.team = ""
    for progress in run.steps.values():
        if progress.state == "waiting" and progress.worker in run.seat.taken:
            progress.worker = run.free_name(progress.step.role)


@reducer
def team(run: Run, event: Event) -> None:
    if run.lead.team != event["state"]:
        run.lead.team, run.lead.repeats = event["state"], 0


@reducer
def budget_spent(run: Run, event: Event) -> None:
    run.over_budget = True


@reducer
def paused(run: Run, event: Event) -> None:
    run.paused = event["reason"]
    if not event.get("quietly"):
        run.lead.notes.append(event["reason"])


@reducer
def resumed(run: Run, event: Event) -> None:
    run.paused, run.over_budget, run.lead.repeats, run.lead.user_turn = "", False, 0, False


@reducer
def cancelled(run: Run, event: Event) -> None:
    run.cancelled = not run.result or run.cancelled
    run.questions = []
    probe_judged(run, event)
    run.paused, run.lead.repeats = "", 0


@reducer
def finished(run: Run, event: Event) -> None:
    run.result, run.ended = event["result"], event["at"]
    run.paused, run.lead.repeats = "", 0


@reducer
def closed(run: Run, event: Event) -> None:
    run.closed = True
