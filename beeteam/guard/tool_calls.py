"""Decides on each tool call during a run, from the published rules alone."""

from __future__ import annotations

from beeteam.guard import file_writes, users_turn, worker_turns
from beeteam.guard.event import HookEvent, Reply, deny, rewrite, specific
from beeteam.guard.identity import AGENT_TYPE_PREFIX, Caller
from beeteam.guard.tokens import Meter
from beeteam.guard.transcript import own_transcript
from beeteam.names import HANDOFF_TOOLS, PREFIX
from beeteam.store import files

_WRAP_UP = 0.8
_COORDINATING = {"SendMessage", "ToolSearch", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"}
_LEADING = _COORDINATING | {"AskUserQuestion", "TaskStop", "ListAgents", "TeamCreate", "TeamDelete"}


def guard(event: HookEvent, caller: Caller) -> Reply | None:
    """A denial or a warning, or None to let the call go on as it is."""
    if not caller.worker and caller.rules.get("hides_workers"):
        from beeteam.guard import copy_calls

        return copy_calls.answer_for_owner(event, caller)
    if not caller.worker:
        return _hold_lead(event, caller)
    if event.tool in _COORDINATING or event.tool in HANDOFF_TOOLS:
        return None
    if reason := _worker_objection(event, caller):
        return deny(event, reason)
    verdict = _check_budget(event, caller)
    if _denies(verdict):
        return verdict
    if event.tool == "Agent":
        return _read_only_subagent(event, caller)
    reply = _permission(event, caller)
    if _denies(reply):
        return reply
    if no_turn := worker_turns.begin(event, caller):
        return deny(event, no_turn)
    file_writes.before_shell(event, caller)
    if reply and verdict:
        reply.output["hookSpecificOutput"].update(verdict.output["hookSpecificOutput"])
    return reply or verdict


def _denies(reply: Reply | None) -> bool:
    return reply is not None and reply.output["hookSpecificOutput"].get("permissionDecision") == "deny"


def _permission(event: HookEvent, caller: Caller) -> Reply | None:
    """A role's `ask` rule comes before all but a denial."""
    reply = None
    if caller.copies:
        from beeteam.guard import copy_calls

        reply = copy_calls.answer(event, caller)
    rule = _hit(caller.worker_rules["ask"], event, caller)
    if rule and not _denies(reply):
        reason = f"{caller.worker}'s role asks for {rule}"
        return specific(event, permissionDecision="ask", permissionDecisionReason=reason)
    return reply


def _read_only_subagent(event: HookEvent, caller: Caller) -> Reply:
    """With no name it is no teammate. Its last line tells the guards whose rules it is under."""
    prompt = f"{event.argument('prompt')}\n\nRead-only subagent of {caller.worker} in {caller.rules['run']}."
    arguments = {"description": event.argument("description"), "prompt": prompt}
    return rewrite(event, {**arguments, "subagent_type": "Explore", "run_in_background": False})


def _hit(patterns: list[str], event: HookEvent, caller: Caller) -> str:
    if not patterns:
        return ""
    from beeteam.guard import permission_rules

    return permission_rules.first_hit(
        patterns, event.tool, event.input, caller.rules["base"], event.text("cwd"), caller.copies
    )


def _check_budget(event: HookEvent, caller: Caller) -> Reply | None:
    budget = caller.rules["budget"]
    with Meter(caller.folder) as meter:
        meter.advance([*caller.rules["metered"], *([own_transcript(event)] if caller.subagent else [])])
        if meter.total() >= budget:
            meter.first_time("denied", caller.worker)
            return deny(event, "The run's token budget is spent. Hand off what you have now, and say what is left.")
        if meter.total() >= _WRAP_UP * budget and meter.first_time("warned", caller.worker):
            return specific(event, additionalContext="The run has used 80% of its token budget. Wrap up and hand off.")
    return None


def is_our_spawn(event: HookEvent) -> bool:
    starts = {"name": PREFIX, "subagent_type": AGENT_TYPE_PREFIX, "prompt": "Step: "}
    return event.tool == "Agent" and any(event.argument(key).startswith(start) for key, start in starts.items())


def _hold_lead(event: HookEvent, caller: Caller) -> Reply | None:
    if not caller.rules["lead_held"] or event.tool in _LEADING or is_our_spawn(event):
        return None
    # A run that can store nothing cannot go on, so there is nothing to hold the lead for.
    if users_turn.may_be_the_users(event) or not files.can_write(caller.folder):
        return None
    return deny(
        event,
        f"The workers of {caller.rules['run']} do the investigating, and the lead only relays bee-next blocks. "
        "End your turn now. The user can stop the run with /team:cancel.",
    )


def _worker_objection(event: HookEvent, caller: Caller) -> str:
    rules = caller.worker_rules
    if rules["finished"]:
        return "Your step is over. End your turn."
    if rule := _hit(rules["deny"], event, caller):
        return f"Your role denies {rule}."
    if event.tool == "Agent":
        return "" if rules["subagents"] and not caller.subagent else "Your role starts no subagents."
    if reason := file_writes.objection(event, caller):
        return reason
    if rules["tools"] is None or event.tool in rules["tools"]:
        return ""
    from beeteam.guard import permission_rules

    base = caller.rules["base"]
    if permission_rules.covers(rules["tools"], event.tool, event.input, base, event.text("cwd"), caller.copies):
        return ""
    return f"That {event.tool} call is not among your role's tools: {', '.join(rules['tools']) or 'it has none'}."
