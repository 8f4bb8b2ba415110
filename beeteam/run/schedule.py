"""What a run does next."""

from __future__ import annotations

from beeteam.run.events.proof import Dismissed, Repeated
from beeteam.run.events.registry import Event
from beeteam.run.events.steps import Failed, Skipped, SwitchedOn
from beeteam.run.events.sweeps import SweepReturned
from beeteam.run.flow import fanout, messaging, repeats
from beeteam.run.flow.actions import ACTIONS
from beeteam.run.flow.conditions import flags_named
from beeteam.run.state import Run, RunStep
from beeteam.run.worker import Worker


def consequence(run: Run) -> Event | None:
    """Returns the next event that follows from the state alone, with no worker or user acting."""
    if run.result:
        return None
    if run.cancelled:
        left = (name for name, progress in run.steps.items() if not progress.settled)
        return next((Failed(name, "the run was cancelled") for name in left), None)
    # Repeats come first, so that no step goes ahead on work that is about to be sent back.
    going_back = _going_back(run)
    if going_back is not None:
        return going_back
    for progress in run.steps.values():
        event = _going_ahead(run, progress)
        if event is not None:
            return event
    return None


def _going_ahead(run: Run, progress: RunStep) -> Event | None:
    """Returns the event that skips the step, fans it out, gives it a role or switches it on again, if one is due."""
    step = progress.step
    if progress.state == "waiting" and _unblocked(run, progress):
        wanted, reason = _wanted(run, progress)
        if not wanted:
            return Skipped(step.id, reason)
        if step.each:
            return fanout.advance(run, progress)
        if step.claim and not step.role:
            return fanout.claim(run, progress)
    elif progress.state == "skipped" and flags_named(step.when) and not progress.unassigned:
        wanted, reason = _wanted(run, progress)
        if wanted and not _overtaken(run, step.id):
            return SwitchedOn(step.id, reason)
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
        recalled = messaging.recall(run, progress)
        if recalled:
            return recalled
        if name in ended:
            number = repeats.due(run, progress)
            if number is not None:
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
    """Returns whether the step is to run, and the reason."""
    step = progress.step
    if progress.sweep and progress.sweep.owes_answer:
        return True, ""
    reason = _reason_to_skip(run, progress)
    if reason is not None:
        return False, reason
    if not (step.action or run.recipe.has_workers(run.forced)):
        return False, "this run uses no model"
    if step.id in run.forced:
        flag = "--quick" if "--quick" in run.settings.options else f"--without {step.id}"
        return run.forced[step.id], f"you gave {flag}"
    if step.merges and run.session.id and not _has_findings_to_merge(run, progress):
        return False, "there is nothing to merge"
    if step.when is None:
        return True, ""
    holds, facts = repeats.holds(run, progress, step.when)
    because = "; ".join(dict.fromkeys(facts))
    if holds:
        return True, because
    if step.skip_reason and because:
        return False, f"{step.skip_reason} ({because})"
    return False, step.skip_reason or because or "the task mentions none of the words that call for it"


def _reason_to_skip(run: Run, progress: RunStep) -> str | None:
    """Returns what the step lacks from earlier steps, or None if it has all that it needs."""
    earlier = [run.steps[name] for name in run.ancestors(progress.step.id)]
    if any(other.step.action == "rehearse" and other.state == "failed" for other in earlier):
        return "the rehearsal did not show that a copy is equal to the project"
    if progress.step.proof == "green" and any(
        other.step.proof == "red" and other.state == "failed" for other in earlier
    ):
        return "no test was seen to fail, so the source may not change"
    greens = [other for other in earlier if other.step.proof == "green"]
    if greens and run.review_gates(progress.step.id) and all(other.state == "skipped" for other in greens):
        return "nothing was written that could be reviewed"
    searches = [other for other in earlier if other.step.action == "bugs" and other.state != "skipped"]
    if progress.step.per_bug and searches and all(bug.trouble for bug in run.bugs.values()):
        return "there is no bug to work on"
    if progress.step.action and not ACTIONS[progress.step.action](run, progress.step.lane):
        return "it has nothing to do"
    return None


def _has_findings_to_merge(run: Run, progress: RunStep) -> bool:
    earlier = (run.steps[name] for name in run.ancestors(progress.step.id))
    return any(set(other.findings) - run.refuted for other in earlier)


def _overtaken(run: Run, step: str) -> bool:
    """Whether a step that depends on this one has gone ahead without it."""
    return any(run.steps[name].state in ("running", "done", "failed") for name in run.descendants(step))


def can_revive(run: Run, step: str) -> bool:
    """Returns whether a handoff that comes after its step has failed can still count."""
    progress = run.steps[step]
    if progress.state != "failed" or run.result or run.cancelled:
        return False
    assigns = any(other.step.each == step for other in run.steps.values())
    return not (run.writes(step) or progress.step.judges or assigns or _overtaken(run, step))


def step_state(run: Run, step: str) -> str:
    """Returns the step's state, or "ready" if it waits only for its worker to be started."""
    progress = run.steps[step]
    free = progress.state == "waiting" and progress.worker and progress.plan != "submitted"
    if free and _unblocked(run, progress):
        return "ready"
    return progress.state


def due(run: Run) -> list[str]:
    """Returns the steps to start now: all that are ready, as far as there is room."""
    if run.is_blocked or run.over_budget or run.retry_at:
        return []
    running = [progress for progress in run.steps.values() if progress.state == "running"]
    busy = [progress for progress in running if progress.plan != "submitted" and not progress.step.action]
    limit = run.settings.max_workers
    if run.session.agent_limit:
        limit = min(limit, run.session.agent_limit)
    room = max(0, limit - len(busy))
    ready = [step for step in run.steps if step_state(run, step) == "ready"]
    return ready[:room]


def due_jobs(run: Run) -> list[str]:
    """Returns the steps that the engine is to run now."""
    if run.is_blocked or run.paused or run.result:
        return []
    jobs = [progress for progress in run.steps.values() if progress.step.action]
    asked = {question.step for question in run.questions}
    ready = [
        job.step.id for job in jobs if job.state == "waiting" and job.step.id not in asked and _unblocked(run, job)
    ]
    running = [job for job in jobs if job.state == "running"]
    room = max(0, run.settings.max_workers - len(running))
    return ready[:room]


def present(run: Run) -> list[Worker]:
    """Returns the workers that are still there."""
    return [worker for worker in run.workers.values() if worker.present]


def to_dismiss(run: Run) -> list[Worker]:
    """Returns the workers that are still there, with nothing left to do."""
    return [worker for worker in present(run) if worker.kind != "unconfirmed" and not worker.needed]


def at_work(run: Run) -> list[Worker]:
    """Returns the workers of the running steps, whether they are still there or not."""
    names = [progress.worker for progress in run.steps.values() if progress.state == "running"]
    return [run.workers[name] for name in names if name in run.workers]


def all_settled(run: Run) -> bool:
    return all(progress.final for progress in run.steps.values())


def outcome(run: Run) -> str:
    """Returns how the run has ended: "success", "degraded" or "abandoned"."""
    if run.cancelled:
        return "abandoned"
    states = {progress.state for progress in run.steps.values()}
    if "done" in states and "failed" not in states and not run.damage:
        return "success"
    return "degraded"


def probe_deadline(run: Run) -> float:
    """Returns when a running probe is given up on, or 0 if none is running."""
    if run.probe and run.probe.state == "running":
        return run.probe.started + run.settings.probe_seconds
    return 0


def leave_deadline(run: Run, worker: Worker) -> float:
    """Returns when the user is told that a worker has not shut down, or 0 if it has not been asked to."""
    if worker.asked_to_leave and worker.present and worker.activity != "stuck" and not in_question(run, worker):
        return worker.asked_to_leave + run.settings.shutdown_seconds
    return 0


def in_question(run: Run, worker: Worker) -> bool:
    """Returns whether the user has an open question about the worker."""
    return any(question.worker == worker.name for question in run.questions)
