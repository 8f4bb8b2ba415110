"""Events from a run's worker."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from beeteam.claude import processes
from beeteam.claude.hooks.manual_team import MAX_NUDGES, check_new_task
from beeteam.claude.lead import liveness, shutdown, task_list
from beeteam.claude.skills import probe
from beeteam.engine import recovery, review_tip
from beeteam.engine.transaction import LiveRun, changing, learn
from beeteam.evidence.block import has_block
from beeteam.guard.event import HookEvent, Reply, deny, rewrite
from beeteam.guard.identity import AGENT_TYPE_PREFIX, open_runs
from beeteam.guard.transcript import own_transcript
from beeteam.names import LEAD, PROBE_STEP
from beeteam.run import schedule
from beeteam.run.state import Worker
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

HANDED_OFF = "Handed off."
_UNUSED = "My step is over, and this handoff was not accepted."


def handle(live: LiveRun, event: HookEvent, name: str) -> Reply:
    worker = live.run.workers.get(name) or _started_by_hand(live, name)
    if worker is None:
        return Reply()
    learn(live, worker, **_facts(live, event))
    answer = event.input.get("message")
    if event.name == "PreToolUse" and isinstance(answer, dict) and answer.get("type") == "shutdown_response":
        if answer.get("approve") is False and worker.released:
            shutdown.stays(live, worker, str(answer.get("reason", "")))
        return Reply()
    if worker.step == PROBE_STEP:
        return probe.handle(live, event)
    handler = _HANDLERS.get((event.name, event.tool)) or _HANDLERS.get((event.name, ""))
    return handler(live, event, worker) if handler else Reply()


def own_session_started(event: HookEvent) -> Reply:
    """A teammate in tmux. The client goes on listing one that was killed, so its process is remembered."""
    name, lead_session = processes.teammate_arguments()
    for run in open_runs(event):
        if run.rules["session"] == lead_session and name in run.rules["workers"]:
            with changing(RunFolder(Path(run.root), run.rules["run"])) as live:
                learn(live, live.run.workers[name], **_facts(live, event), pid=processes.client_pid())
    return Reply()


def _started_by_hand(live: LiveRun, name: str) -> Worker | None:
    for step, progress in live.run.steps.items():
        if progress.worker == name and schedule.step_state(live.run, step) == "ready":
            live.record("spawned", step=step, call="", label=step)
    return live.run.workers.get(name)


def _facts(live: LiveRun, event: HookEvent) -> dict[str, object]:
    facts: dict[str, object] = {"awaits_permission": ""}
    if event.agent_id:
        facts.update(agent_id=event.agent_id, transcript=own_transcript(event))
    elif live.run.session.id not in ("", event.session) and event.text("agent_type").startswith(AGENT_TYPE_PREFIX):
        facts.update(session=event.session, transcript=own_transcript(event), teammate=True)
    if event.text("teammate_name") or event.text("agent_type") in live.run.workers:
        facts["teammate"] = True
    return facts


def _owes_handoff(worker: Worker) -> bool:
    return not (worker.released or worker.parked)


def _submit(live: LiveRun, worker: Worker, reply: str) -> str:
    from beeteam.engine.handoff import recover, submit  # pydantic is slow to load, and most events bring no handoff

    progress = live.run.steps[worker.step]
    if progress.worker == worker.name and schedule.can_revive(live.run, worker.step):
        recover(live, worker.step, reply)
    return "" if worker.released else submit(live, worker.step, reply)


def _before_message(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    message, call = event.argument("message"), event.text("tool_use_id")
    if not has_block(message):
        return Reply()
    feedback = live.run.calls.get(call)
    if feedback is None:
        feedback = _submit(live, worker, message)
        if call:
            live.record("replied", call=call, feedback=feedback)
    if feedback:
        return deny(event, feedback)
    learn(live, worker, idle=True)
    progress = live.run.steps[worker.step]
    unused = worker.released and (progress.worker != worker.name or progress.state != "done")
    if unused:
        live.folder.save(f"late/{worker.name}", message)
    return rewrite(event, {"to": event.argument("to") or LEAD, "message": _UNUSED if unused else HANDED_OFF})


def _after_message(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    """Ending the turn here saves the worker a request, and its idle notice reaches the lead with its message."""
    if event.argument("message") != HANDED_OFF or not worker.teammate or _owes_handoff(worker):
        return Reply()
    if worker.released and shutdown.needs_handshake(live.run, worker):  # A request just now would be lost.
        return Reply()
    return Reply({"continue": False, "stopReason": HANDED_OFF})


def _turn_ended(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    text = event.text("last_assistant_message")
    if has_block(text) and (feedback := _submit(live, worker, text)):
        return Reply(objection=feedback)
    if worker.teammate:  # TeammateIdle comes next, and nudges if need be
        learn(live, worker, idle=not _owes_handoff(worker))
        return Reply()
    if nudge := _nudge(live, worker):
        return Reply(objection=nudge)
    if worker.released:
        live.record("ended", worker=worker.name)
    return Reply()


def _failing(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    if not worker.released:
        recovery.api_error(live, worker, event.text("last_assistant_message") or event.text("error"))
    if worker.teammate and not worker.asked_to_leave:
        # It cannot reach the model, so it could not answer a handshake, and is in the middle of nothing.
        learn(live, worker, idle=True, forced_out=not live.run.session.makes_team)
    elif not worker.teammate:
        live.record("ended", worker=worker.name)
    return Reply()


def _session_ended(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    run = live.run
    live.record("ended", worker=worker.name)
    left_for_lead = run.offer or run.questions or run.lead.says or run.lead.notes or run.lead.team == "made"
    if run.result and not (schedule.present(run) or left_for_lead or task_list.to_update(run)):
        live.record("closed")
    return Reply()


def _going_idle(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    if nudge := _nudge(live, worker):
        return Reply(objection=nudge)
    learn(live, worker, idle=True)
    if schedule.leave_deadline(live.run, worker) and not worker.asked_twice:
        learn(live, worker, asked_to_leave=0, asked_twice=True)  # A request that comes as a turn ends can go unread.
    return Reply()


def _nudge(live: LiveRun, worker: Worker) -> str:
    if not _owes_handoff(worker) or liveness.recover(live, worker):
        return ""
    if live.run.steps[worker.step].held:
        from beeteam.engine.handoff import try_again

        return try_again(live, worker.step)
    if live.run.steps[worker.step].nudges >= MAX_NUDGES:
        from beeteam.engine.handoff import give_up

        give_up(live, worker.step, f"{worker.name} gave no handoff after two nudges")
        return ""
    live.record("nudged", step=worker.step)
    return _no_handoff(worker)


def _no_handoff(worker: Worker) -> str:
    how = f"send it to {LEAD} with SendMessage" if worker.teammate else "make it your final message"
    return f"Step {worker.step} has no accepted handoff. Write the bee-handoff block as your brief shows, and {how}."


def _completing_task(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    review_tip.follow_tip(live, online=False)
    progress = live.run.steps[worker.step]
    if live.run.review_gates(worker.step) and worker.released and not progress.settled and not worker.told_of_tip:
        learn(live, worker, told_of_tip=True)  # once, or it could never end its turn
        return Reply(objection="The tip has moved, so the gate is open again and its task cannot be completed.")
    # This also fires at the end of each turn, so it must let go when the nudges are spent. By then a real
    # attempt to complete the task is still refused, before the tool runs.
    if _owes_handoff(worker):
        spent = live.run.steps[worker.step].nudges >= MAX_NUDGES
        return Reply() if spent else Reply(objection=progress.held or _no_handoff(worker))
    return Reply()


def _asking_permission(live: LiveRun, event: HookEvent, worker: Worker) -> Reply:
    subject = event.argument("command") or event.argument("file_path")
    learn(live, worker, awaits_permission=one_line(f"{event.tool} {subject}", 120))
    return Reply()


_HANDLERS: dict[tuple[str, str], Callable[[LiveRun, HookEvent, Worker], Reply]] = {
    ("PreToolUse", "SendMessage"): _before_message,
    ("PostToolUse", "SendMessage"): _after_message,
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
