"""Mirrors the steps in the client's shared task list."""

from __future__ import annotations

from typing import Any

from beeteam.claude.hooks.manual_team import check_new_task
from beeteam.claude.lead.actions import Action, call
from beeteam.engine import review_tip
from beeteam.engine.supervision import user_hooks
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, deny
from beeteam.names import PREFIX
from beeteam.run import schedule
from beeteam.run.events.lead import TaskMirrored
from beeteam.run.events.teamwork import HooksPassed
from beeteam.run.message import IDLE_HOOK, TASK_HOOK
from beeteam.run.state import Run

_STATUS = {"waiting": "pending", "running": "in_progress", "done": "completed", "skipped": "completed"}
_MIRRORED = ("subject", "owner", "status", "addBlockedBy")
_NO_HANDOFF = "Step {} has no accepted handoff, so its task cannot be completed."


def mirrored(run: Run) -> bool:
    """Tells whether the run keeps its steps in the task list."""
    return run.session.task_tools and not run.lead.tasks_off


def to_create(run: Run) -> list[Action]:
    """Returns a call for each worker's step that has no task yet."""
    if not mirrored(run) or run.result or run.is_blocked:
        return []
    missing = [step for step, progress in run.steps.items() if progress.worker and step not in run.lead.tasks]
    return [call("TaskCreate", subject=PREFIX + step, description=_description(run, step)) for step in missing]


def _description(run: Run, step: str) -> str:
    """A TaskCreated hook is told no owner, so this names the worker."""
    return f"Step {step} of {run.name}, for {run.steps[step].worker}."


def to_update(run: Run) -> list[Action]:
    """Returns a call for each task that no longer matches its step."""
    if not mirrored(run):
        return []
    starting = schedule.due(run)
    updates = []
    for step, task in run.lead.tasks.items():
        wanted = _wanted(run, step, step in starting)
        changes = {key: value for key, value in wanted.items() if task.get(key) != value}
        if changes:
            updates.append(call("TaskUpdate", taskId=task["id"], **changes))
    return updates


def _wanted(run: Run, step: str, starting: bool) -> dict[str, Any]:
    """Returns the fields that the step's task should have now."""
    progress = run.steps[step]
    if progress.state == "failed":
        return {"status": "deleted"}
    wanted: dict[str, Any] = {"subject": PREFIX + step}
    if progress.state == "skipped":
        wanted["subject"] += " (skipped)"
    if starting or IDLE_HOOK in progress.awaits:
        wanted["status"] = "in_progress"
    else:
        wanted["status"] = _STATUS[progress.state]
    if not progress.settled:
        # Owners are set from the start, since an idle teammate claims any task that has none.
        wanted["owner"] = progress.worker
        blockers = [run.lead.tasks[other]["id"] for other in _blockers(run, step) if other in run.lead.tasks]
        if blockers:
            wanted["addBlockedBy"] = blockers
    return wanted


def _blockers(run: Run, step: str) -> list[str]:
    """Returns the steps whose tasks block this one's. A step with `each` has no task, so its children's count."""
    blockers = []
    for other in run.steps[step].step.after:
        if run.steps[other].step.each:
            blockers += _blockers(run, other)
        else:
            blockers.append(other)
    return blockers


def _step_of(run: Run, task_id: str, subject: str = "") -> str | None:
    for step, task in run.lead.tasks.items():
        if task["id"] == task_id:
            return step
    return next((step for step in run.steps if subject == PREFIX + step), None)


def _lacks_handoff(run: Run, step: str | None) -> bool:
    return step is not None and run.steps[step].state not in ("done", "skipped")


def before_update(live: LiveRun, event: HookEvent) -> Reply:
    """Denies a call that would complete the task of a step with no accepted handoff."""
    review_tip.follow_tip(live, online=False)
    step = _step_of(live.run, event.argument("taskId"))
    if event.argument("status") == "completed" and _lacks_handoff(live.run, step):
        return deny(event, _NO_HANDOFF.format(step))
    return Reply()


def completing(live: LiveRun, event: HookEvent) -> Reply:
    """Objects to the completion of a task whose step has no accepted handoff."""
    review_tip.follow_tip(live, online=False)
    step = _step_of(live.run, event.text("task_id"), event.text("task_subject"))
    if _lacks_handoff(live.run, step):
        return Reply(objection=_NO_HANDOFF.format(step))
    return Reply()


def creating(live: LiveRun, event: HookEvent) -> Reply:
    """Objects to a badly made task of ours. Any other task is the user's own."""
    if event.text("task_subject").startswith(PREFIX):
        return check_new_task(event)
    return Reply()


def created(live: LiveRun, event: HookEvent) -> Reply:
    """Answers the hook that follows the lead's TaskCreate call."""
    note_creation(live, event.input, event.mapping("tool_response"))
    return Reply()


def updated(live: LiveRun, event: HookEvent) -> Reply:
    """Answers the hook that follows the lead's TaskUpdate call."""
    note_update(live, event.input, event.mapping("tool_response"))
    return Reply()


def note_creation(live: LiveRun, arguments: dict[str, Any], result: dict[str, Any]) -> None:
    """Records the id that a TaskCreate call got."""
    subject = str(arguments.get("subject", ""))
    task = HookEvent(result).mapping("task").get("id")
    step = _step_of(live.run, "", subject)
    if step and task and step not in live.run.lead.tasks:
        live.record(TaskMirrored(step, {"id": task, "subject": subject, "status": "pending"}))


def note_update(live: LiveRun, arguments: dict[str, Any], result: dict[str, Any]) -> None:
    """Records a TaskUpdate call, also a refused one, which is not made again. A hook's refusal goes to the step."""
    step = _step_of(live.run, str(arguments.get("taskId", "")))
    if step is None:
        return
    live.record(TaskMirrored(step, {key: arguments[key] for key in _MIRRORED if key in arguments}))
    progress = live.run.steps[step]
    error = str(result.get("error", ""))
    is_news = TASK_HOOK in progress.awaits or TASK_HOOK not in live.run.session.hooks
    if arguments.get("status") != "completed" or progress.state != "done" or not is_news:
        return
    if error.startswith(TASK_HOOK):
        user_hooks.objected(live, step, TASK_HOOK, error)
    elif TASK_HOOK in progress.awaits:
        live.record(HooksPassed(step, [TASK_HOOK]))
