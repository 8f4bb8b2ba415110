"""Events from a run's lead."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

from beeteam.claude.lead import background_tasks, driver, legacy_team, messages, questions, shutdown, spawn, task_list
from beeteam.claude.lead.actions import Action, block, say
from beeteam.claude.slash import waiting
from beeteam.engine import steering
from beeteam.engine.transaction import LiveRun, changing
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.guard.users_turn import NOTICES
from beeteam.run import schedule
from beeteam.run.events.workers import Ended
from beeteam.run.state import Run

_POLL_SECONDS = 0.25


def handle(live: LiveRun, event: HookEvent) -> Reply:
    """Answers an event of the lead's. The module's own calls fire these hooks too, but it reports those itself."""
    handler = _HANDLERS.get((event.name, event.tool))
    if live.run.driver == "module" and event.name != "Notification":
        return Reply()
    return handler(live, event) if handler else Reply()


def _prompted(live: LiveRun, event: HookEvent) -> Reply:
    """Takes a prompt, which is the user's or the client's notice that a worker has stopped or written."""
    prompt = event.text("prompt").lstrip()
    if not prompt.startswith(NOTICES):
        steering.move_on(live)
        return Reply()
    killed = re.search(r"<task-id>(\w+)</task-id>.*?<status>(?:killed|stopped)<", prompt, re.DOTALL)
    if killed:
        for worker in live.run.workers.values():
            if worker.agent_id == killed[1]:
                live.record(Ended(worker.name))
    return Reply()


def _notified(live: LiveRun, event: HookEvent) -> Reply:
    """A teammate in tmux that waits for permission fires no PermissionRequest. Its lead gets a notification."""
    name, _, tool = event.text("message").partition(" needs permission for ")
    if event.text("notification_type") == "worker_permission_prompt" and name in live.run.workers:
        worker = live.run.workers[name]
        live.learn(worker, {"awaits_permission": worker.awaits_permission or tool})
    return Reply()


def _must_wait(run: Run) -> bool:
    """A headless session ends when its lead stops with no worker at work, so the hook itself waits for the engine."""
    at_work = any(worker.state == "working" for worker in schedule.present(run))
    engine_at_work = any(progress.step.action and progress.state == "running" for progress in run.steps.values())
    return run.session.headless and not (at_work or run.paused) and bool(run.retry_at or engine_at_work)


def _stopping(live: LiveRun, event: HookEvent) -> Reply:
    if not live.run.paused:
        background_tasks.compare(live, event)
    turn = driver.next_turn(live)
    while not turn.actions and _must_wait(live.run):
        with live.released():
            time.sleep(_POLL_SECONDS)
        later = driver.next_turn(live)
        turn = driver.Turn(later.actions, "\n".join(filter(None, [turn.shown, later.shown])))
    if live.run.closed and waiting.behind(live.run.name):
        turn = driver.Turn([*turn.actions, *_start_waiting(live, event)], turn.shown)
    reply = Reply()
    if turn.actions:
        reply = specific(event, additionalContext=block(turn.actions))
    if turn.shown:
        reply.output["systemMessage"] = turn.shown
    return reply


def _start_waiting(live: LiveRun, event: HookEvent) -> list[Action]:
    from beeteam.claude.slash import start  # slow to load

    session = {"pid": live.run.session.pid, "sandbox_folder": live.run.session.sandbox_folder}
    with live.released():
        response = start.start_waiting(live.root, HookEvent({**event.fields, **session}), live.run)
        actions = [say(text) for text in response.told]
        if response.folder:
            with changing(response.folder) as started:
                actions += driver.next_turn(started, can_show=False).actions
    return actions


_HANDLERS: dict[tuple[str, str], Callable[[LiveRun, HookEvent], Reply]] = {
    ("UserPromptSubmit", ""): _prompted,
    ("Notification", ""): _notified,
    ("Stop", ""): _stopping,
    ("PreToolUse", "Agent"): spawn.before_spawn,
    ("PostToolUse", "Agent"): spawn.after_spawn,
    ("PostToolUse", "AskUserQuestion"): questions.after_asking,
    ("PostToolUse", "TaskStop"): shutdown.after_stop,
    ("PreToolUse", "SendMessage"): messages.before_sending,
    ("PostToolUse", "SendMessage"): messages.after_sending,
    ("PostToolUseFailure", "SendMessage"): messages.after_sending,
    ("PostToolUse", "TeamCreate"): legacy_team.after_change,
    ("PostToolUse", "TeamDelete"): legacy_team.after_change,
    ("PreToolUse", "TaskUpdate"): task_list.before_update,
    ("PostToolUse", "TaskCreate"): task_list.created,
    ("PostToolUse", "TaskUpdate"): task_list.updated,
    ("TaskCreated", ""): task_list.creating,
    ("TaskCompleted", ""): task_list.completing,
}
