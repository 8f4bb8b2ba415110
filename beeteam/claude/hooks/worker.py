"""Events from a run's worker."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from beeteam.claude import processes
from beeteam.claude.hooks import messages
from beeteam.claude.hooks.manual_team import check_new_task
from beeteam.claude.lead import idle_notices, lost_briefs, task_list
from beeteam.claude.lead.driver import LeadDriver
from beeteam.claude.lead.shutdown import ask_again
from beeteam.claude.skills import probe
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle, review_tip
from beeteam.engine.handoffs.outcomes import Ignored
from beeteam.engine.supervision import shutdown, user_hooks, workers
from beeteam.engine.transaction import LiveRun, changing
from beeteam.evidence.block import has_block
from beeteam.guard.event import HookEvent, Reply, deny, rewrite
from beeteam.guard.identity import AGENT_TYPE_PREFIX, open_runs
from beeteam.guard.transcript import own_transcript
from beeteam.names import LEAD, PROBE_STEP
from beeteam.run import schedule
from beeteam.run.events.steps import Replied
from beeteam.run.events.workers import Ended, Spawned
from beeteam.run.message import IDLE_HOOK
from beeteam.run.worker import Facts, Worker
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

HANDED_OFF = "Handed off."
_UNUSED = "My step is over, and this handoff was not accepted."


def handle(live: LiveRun, event: HookEvent, name: str) -> Reply:
    """Notes what the event shows of the worker with that name, and answers it."""
    worker = live.run.workers.get(name) or _started_by_hand(live, name)
    if worker is None:
        return Reply()
    live.learn(worker, _facts(live, event))
    answer = event.input.get("message")
    if event.name == "PreToolUse" and isinstance(answer, dict) and answer.get("type") == "shutdown_response":
        if answer.get("approve") is False and not worker.needed:
            shutdown.stays(live, worker, str(answer.get("reason", "")))
        return Reply()
    if event.name in ("Stop", "SubagentStop"):
        brief = lost_briefs.make_up(live, event, worker)
        if brief:
            return Reply(objection=brief)
    if worker.step == PROBE_STEP:
        return probe.handle(live, event)
    if event.name in ("PreToolUse", "PostToolUse", "Stop", "SubagentStop"):
        idle_notices.note_activity(live, worker)
    handler = _HANDLERS.get((event.name, event.tool)) or _HANDLERS.get((event.name, ""))
    return handler(live, event, worker) if handler else Reply()


def own_session_started(event: HookEvent) -> Reply:
    """Notes the process of a teammate in tmux, since the client goes on listing a teammate that was killed."""
    name, lead_session = processes.teammate_arguments()
    for run in open_runs(event):
        if run.rules["session"] == lead_session and name in run.rules["workers"]:
            with changing(RunFolder(Path(run.root), run.rules["run"])) as live:
                live.learn(live.run.workers[name], {**_facts(live, event), "pid": processes.client_pid()})
    return Reply()


def _started_by_hand(live: LiveRun, name: str) -> Worker | None:
    for step, progress in live.run.steps.items():
        if progress.worker == name and schedule.step_state(live.run, step) == "ready":
            live.record(Spawned(step, "", step))
    return live.run.workers.get(name)


def _facts(live: LiveRun, event: HookEvent) -> Facts:
    facts: Facts = {"awaits_permission": ""}
    if event.agent_id:
        facts.update({"agent_id": event.agent_id, "transcript": own_transcript(event)})
    elif live.run.session.id not in ("", event.session) and event.text("agent_type").startswith(AGENT_TYPE_PREFIX):
        facts.update({"session": event.session, "transcript": own_transcript(event), "teammate": True})
    if event.text("teammate_name") or event.text("agent_type") in live.run.workers:
        facts["teammate"] = True
    return facts


def _before_message(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    message = event.argument("message")
    call = event.text("tool_use_id")
    if not has_block(message):
        return messages.send(live, event, worker)
    feedback = live.run.calls.get(call)
    if feedback is None:
        feedback = workers.hand_off(live, worker, message).feedback
        if call:
            live.record(Replied(call, feedback))
    if feedback:
        return deny(event, feedback)
    live.learn(worker, {"idle": True})
    progress = live.run.steps.get(worker.step)
    is_accepted = progress is not None and progress.worker == worker.name and progress.state == "done"
    receipt = HANDED_OFF
    if not worker.needed and not is_accepted:
        side_files.LATE_REPLY.of(worker.name).write(live.folder, message)
        receipt = _UNUSED
    if event.tool == "SendMessage":
        return rewrite(event, {"to": event.argument("to") or LEAD, "message": receipt})
    return rewrite(event, {**event.input, "message": receipt})


def _before_handback(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """In auto mode a subagent reports through this tool, and only once. So a report with no handoff is refused."""
    if has_block(event.argument("message")):
        return _before_message(live, event, worker)
    how = "Call this tool again, with the bee-handoff block that your brief shows as the message."
    brief = lost_briefs.make_up(live, event, worker)
    if brief:
        return deny(event, brief)
    nudge = workers.stopped_without_handoff(live, worker, Transcripts(), how)
    return deny(event, nudge) if nudge else Reply()


def _after_message(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """Ending the turn here saves the worker a request, and its idle notice reaches the lead with its message."""
    if event.argument("message") != HANDED_OFF or not worker.teammate or worker.owes_handoff:
        return Reply()
    if user_hooks.awaits(live.run, worker, IDLE_HOOK):  # It does not fire for a turn that is ended here.
        return Reply()
    # A request to shut down is about to come, and one that arrives as a hook ends the turn is never read.
    if not worker.needed and shutdown.needs_handshake(live.run, worker):
        return Reply()
    return Reply({"continue": False, "stopReason": HANDED_OFF})


def _turn_ended(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    text = event.text("last_assistant_message")
    if not has_block(text):
        text = workers.standing_handoff(live, worker)
    if text:
        # After a refusal the client sets stop_hook_active, so the same text without it is the same event again.
        outcome = workers.hand_off(live, worker, text, maybe_repeated=not event.fields.get("stop_hook_active"))
        if outcome.feedback or (isinstance(outcome, Ignored) and outcome.repeated):
            return Reply(objection=outcome.feedback)
    if worker.teammate:  # TeammateIdle comes next, and reminds it if it owes a handoff.
        live.learn(worker, {"idle": not worker.owes_handoff})
        user_hooks.turn_ended(live, worker)
        return Reply()
    nudge = workers.stopped_without_handoff(live, worker, Transcripts(), _how_to_hand_off(live, worker))
    if nudge:
        return Reply(objection=nudge)
    if not worker.needed:
        live.record(Ended(worker.name))
    return Reply()


def _how_to_hand_off(live: LiveRun, worker: Worker) -> str:
    if live.run.driver == "module":
        return "Call the handoff tool. If you have none, end with a bee-handoff block, as your brief shows."
    how = f"send it to {LEAD} with SendMessage" if worker.teammate else "make it your final message"
    return f"Write the bee-handoff block as your brief shows, and {how}."


def _failing(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    details = [event.text("error"), event.text("last_assistant_message")]
    workers.hit_error(live, worker, ": ".join(filter(None, details)))
    return Reply()


def _session_ended(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """A teammate in tmux leaves without waking the lead, so the run may have to close here."""
    live.record(Ended(worker.name))
    lifecycle.close_if_over(live, LeadDriver())
    return Reply()


def _going_idle(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    nudge = workers.stopped_without_handoff(live, worker, Transcripts(), _how_to_hand_off(live, worker))
    if nudge:
        return Reply(objection=nudge)
    live.learn(worker, {"idle": True})
    ask_again(live, worker)
    return Reply()


def _completing_task(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    review_tip.follow_tip(live, online=False)
    progress = live.run.steps.get(worker.step)
    if progress is None:
        return Reply()
    if live.run.review_gates(worker.step) and not worker.needed and not progress.settled and "tip" not in worker.told:
        live.learn(worker, {"told_of_tip": True})  # once, or it could never end its turn
        return Reply(objection="The tip has moved, so the gate is open again and its task cannot be completed.")
    # TaskCompleted also fires at the end of each turn, so it must stop objecting when the reminders are spent.
    # A call that completes the task is still refused after that, by task_list.before_update.
    if worker.owes_handoff and progress.retries["missing"] < workers.MAX_REMINDERS:
        return Reply(objection=progress.objection or workers.reminder(worker, _how_to_hand_off(live, worker)))
    return Reply()


def _asking_permission(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    subject = event.argument("command") or event.argument("file_path")
    live.learn(worker, {"awaits_permission": one_line(f"{event.tool} {subject}", 120)})
    return Reply()


_HANDLERS: dict[tuple[str, str], Callable[[LiveRun, HookEvent, Worker], Reply]] = {
    ("PreToolUse", "SendMessage"): _before_message,
    ("PreToolUse", "SubagentHandback"): _before_handback,
    ("PostToolUse", "SendMessage"): _after_message,
    ("PostToolUse", ""): messages.deliver,
    ("PreToolUse", "TaskUpdate"): lambda live, event, _: task_list.before_update(live, event),
    ("PermissionRequest", ""): _asking_permission,
    ("SubagentStop", ""): _turn_ended,
    ("Stop", ""): _turn_ended,
    ("StopFailure", ""): _failing,
    ("SessionEnd", ""): _session_ended,
    ("TeammateIdle", ""): _going_idle,
    ("TaskCompleted", ""): _completing_task,
    ("TaskCreated", ""): lambda _, event, __: check_new_task(event),
}
