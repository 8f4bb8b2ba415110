"""What a run does next."""

from __future__ import annotations

from beeteam.run import fanout, messaging, repeats
from beeteam.run.actions import ACTIONS
from beeteam.run.conditions import flags_named
from beeteam.run.events.proof import Dismissed, Repeated
from beeteam.run.events.registry import Event
from beeteam.run.events.steps import Failed, Skipped, SwitchedOn
from beeteam.run.events.sweeps import SweepReturned
from beeteam.run.state import Run, RunStep
from beeteam.run.worker import Worker


def consequence(run: Run) -> Event | None:
    """The next event that follows from the state alone, with no worker or user acting."""
    if run.result:
        return None
    if run.cancelled:
        left = (name for name, progress in run.steps.items() if not progress.settled)
        return next((Failed(name, "the run was cancelled") for name in left), None)
    # Repeats come first, so that no step goes ahead on work that is about to be sent back.
    if (going_back := _going_back(run)) is not None:
        return going_back
    for name, progress in run.steps.items():
        if progress.state == "waiting" and _unblocked(run, progress):
            wanted, reason = _wanted(run, progress)
            if not wanted:
                return Skipped(name, reason)
            if progress.step.each:
                return fanout.advance(run, progress)
            if progress.step.claim and not progress.step.role and (claim := fanout.claim(run, progress)):
                return claim
        elif progress.state == "skipped" and flags_named(progress.step.when) and not progress.unassigned:
            wanted, reason = _wanted(run, progress)
            if wanted and not _overtaken(run, name):
                return SwitchedOn(name, reason)
    return None


def _keeps_worker_in_vain(run: Run, progress: RunStep) -> bool:
    worker = run.workers.get(progress.worker)
    if not (worker and worker.needed and worker.step == progress.step.id):
        return False
    return not (repeats.may_come_back(run, progress) or fanout.has_task_left(run, progress))


def _going_back(run: Run) -> Event | None:
    """Returns the event that sends a finished step back, or that lets its worker go since nothing will."""
    ended = {name: progress for name, progress in run.steps.items() if progress.final and progress.state != "skipped"}
    for name, progress in run.steps.items():
        if recalled := messaging.recall(run, progress):
            return recalled
        if name in ended and (number := repeats.due(run, progress)) is not None:
            return Repeated(name, number)
    for name, progress in ended.items():
        if progress.state == "done" and progress.sweep and progress.sweep.question:
            return SweepReturned(name)
    return next((Dismissed(name) for name, progress in ended.items() if _keeps_worker_in_vain(run, progress)), None)


def _unblocked(run: Run, progress: RunStep) -> bool:
    # All ancestors, since a skipped step in between hides a far one that a flag has switched on again.
    steps = run.steps
    near = all(steps[earlier].final for earlier in progress.step.after)
    return near and all(steps[earlier].final for earlier in run.ancestors(progress.step.id))


def _wanted(run: Run, progress: RunStep) -> tuple[bool, str]:
    step = progress.step
    if progress.sweep and progress.sweep.owes_answer:
        return True, ""
    if reason := _nothing_to_stand_on(run, progress):
        return False, reason
    if step.id in run.forced:
        return run.forced[
            step.id
        ], "you gave --quick" if "--quick" in run.settings.options else f"you gave --without {step.id}"
    if step.merges and run.session.id and not _has_findings_to_merge(run, progress):
        return False, "there is nothing to merge"
    if step.when is None:
        return True, ""
    holds, facts = repeats.holds(run, progress, step.when)
    because = "; ".join(dict.fromkeys(facts))
    if holds:
        return True, because
    if step.skip_reason:
        return False, f"{step.skip_reason} ({because})" if because else step.skip_reason
    return False, because or "the task mentions none of the words that call for it"


def _nothing_to_stand_on(run: Run, progress: RunStep) -> str:
    earlier = [run.steps[name] for name in run.ancestors(progress.step.id)]
    if any(p.step.action == "rehearse" and p.state == "failed" for p in earlier):
        return "the rehearsal did not show that a copy is equal to the project"
    if progress.step.proof == "green" and any(p.step.proof == "red" and p.state == "failed" for p in earlier):
        return "no test was seen to fail, so the source may not change"
    greens = [p for p in earlier if p.step.proof == "green"]
    if greens and run.review_gates(progress.step.id) and all(p.state == "skipped" for p in greens):
        return "nothing was written that could be reviewed"
    sought = [p for p in earlier if p.step.action == "bugs" and p.state != "skipped"]
    if progress.step.per_bug and sought and not any(not bug.trouble for bug in run.bugs.values()):
        return "there is no bug to work on"
    if progress.step.action and not ACTIONS[progress.step.action](run, progress.step.lane):
        return "it has nothing to do"
    return ""


def _has_findings_to_merge(run: Run, progress: RunStep) -> bool:
    earlier = (run.steps[name] for name in run.ancestors(progress.step.id))
    return any(set(other.findings) - run.refuted for other in earlier)


def _overtaken(run: Run, step: str) -> bool:
    """Whether a step that depends on this one has gone ahead without it."""
    return any(run.steps[name].state in ("running", "done", "failed") for name in run.descendants(step))


def can_revive(run: Run, step: str) -> bool:
    """Whether a handoff that comes after its step has failed can still count."""
    final = (
        run.writes(step)
        or run.steps[step].step.judges
        or any(progress.step.each == step for progress in run.steps.values())
    )
    return run.steps[step].state == "failed" and not (run.result or run.cancelled or final or _overtaken(run, step))


def step_state(run: Run, step: str) -> str:
    progress = run.steps[step]
    free = progress.state == "waiting" and progress.worker and progress.plan != "submitted"
    return "ready" if free and _unblocked(run, progress) else progress.state


def due(run: Run) -> list[str]:
    """The steps to start now: all that are ready, as far as there is room."""
    if run.is_blocked or run.over_budget or run.retry_at:
        return []
    busy = sum(p.state == "running" and p.plan != "submitted" and not p.step.action for p in run.steps.values())
    room = min(run.settings.max_workers, run.session.agent_limit or run.settings.max_workers) - busy
    return [step for step in run.steps if step_state(run, step) == "ready"][: max(room, 0)]


def due_jobs(run: Run) -> list[str]:
    """The steps that the engine is to run now."""
    if run.is_blocked or run.paused or run.result:
        return []
    jobs = [progress for progress in run.steps.values() if progress.step.action]
    asked = {question.step for question in run.questions}
    ready = [p.step.id for p in jobs if p.state == "waiting" and p.step.id not in asked and _unblocked(run, p)]
    return ready[: max(0, run.settings.max_workers - sum(p.state == "running" for p in jobs))]


def present(run: Run) -> list[Worker]:
    return [worker for worker in run.workers.values() if worker.present]


def to_dismiss(run: Run) -> list[Worker]:
    """Workers who are still there, with nothing left to do."""
    return [worker for worker in present(run) if worker.kind != "unconfirmed" and not worker.needed]


def at_work(run: Run) -> list[Worker]:
    """The workers of the running steps, whether they are still there or not."""
    return [run.workers[p.worker] for p in run.steps.values() if p.state == "running" and p.worker in run.workers]


def all_settled(run: Run) -> bool:
    return all(progress.final for progress in run.steps.values())


def outcome(run: Run) -> str:
    if run.cancelled:
        return "abandoned"
    states = {progress.state for progress in run.steps.values()}
    return "success" if "done" in states and "failed" not in states and not run.damage else "degraded"


def probe_deadline(run: Run) -> float:
    """When a running probe is given up on, or 0 if none is running."""
    return run.probe.started + run.settings.probe_seconds if run.probe and run.probe.state == "running" else 0


def leave_deadline(run: Run, worker: Worker) -> float:
    """When the user is told that a worker has not shut down, or 0 if it has not been asked to."""
    waiting = worker.asked_to_leave and worker.present and worker.activity != "stuck" and not in_question(run, worker)
    return worker.asked_to_leave + run.settings.shutdown_seconds if waiting else 0


def in_question(run: Run, worker: Worker) -> bool:
    return any(question.worker == worker.name for question in run.questions)
