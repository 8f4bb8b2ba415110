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
    """Returns a denial or a warning, or None to let the call go on as it is."""
    if not caller.worker and caller.rules.get("hides_workers"):
        from beeteam.guard.in_copy import copy_calls

        return copy_calls.answer_for_owner(event, caller)
    if not caller.worker:
        return _hold_lead(event, caller)
    if event.tool in _COORDINATING or event.tool in HANDOFF_TOOLS:
        return None
    reason = _worker_objection(event, caller)
    if reason:
        return deny(event, reason)
    budget_reply = _budget_reply(event, caller)
    if _denies(budget_reply):
        return budget_reply
    if event.tool == "Agent":
        return _read_only_subagent(event, caller)
    reply = _permission(event, caller)
    if _denies(reply):
        return reply
    no_turn = worker_turns.begin(event, caller)
    if no_turn:
        return deny(event, no_turn)
    file_writes.before_shell(event, caller)
    if reply and budget_reply:
        reply.output["hookSpecificOutput"].update(budget_reply.output["hookSpecificOutput"])
    return reply or budget_reply


def _denies(reply: Reply | None) -> bool:
    return reply is not None and reply.output["hookSpecificOutput"].get("permissionDecision") == "deny"


def _permission(event: HookEvent, caller: Caller) -> Reply | None:
    """Returns the answer for a worker's copy, if any. A role's `ask` rule comes before all but a denial."""
    reply = None
    if caller.copies:
        from beeteam.guard.in_copy import copy_calls

        reply = copy_calls.answer(event, caller)
    rule = _first_hit(caller.worker_rules["ask"], event, caller)
    if rule and not _denies(reply):
        reason = f"{caller.worker}'s role asks for {rule}"
        return specific(event, permissionDecision="ask", permissionDecisionReason=reason)
    return reply


def _read_only_subagent(event: HookEvent, caller: Caller) -> Reply:
    """Rewrites the call to start an unnamed Explore agent, whose prompt's last line names its worker."""
    prompt = f"{event.argument('prompt')}\n\nRead-only subagent of {caller.worker} in {caller.rules['run']}."
    arguments = {"description": event.argument("description"), "prompt": prompt}
    return rewrite(event, {**arguments, "subagent_type": "Explore", "run_in_background": False})


def _first_hit(patterns: list[str], event: HookEvent, caller: Caller) -> str:
    if not patterns:
        return ""
    from beeteam.guard import permission_rules

    return permission_rules.first_hit(
        patterns, event.tool, event.input, caller.rules["base"], event.text("cwd"), caller.copies
    )


def _budget_reply(event: HookEvent, caller: Caller) -> Reply | None:
    budget = caller.rules["budget"]
    transcripts = list(caller.rules["metered"])
    if caller.subagent:
        transcripts.append(own_transcript(event))
    with Meter(caller.folder) as meter:
        meter.advance(transcripts)
        if meter.total() >= budget:
            meter.first_time("denied", caller.worker)
            return deny(event, "The run's token budget is spent. Hand off what you have now, and say what is left.")
        if meter.total() >= _WRAP_UP * budget and meter.first_time("warned", caller.worker):
            return specific(event, additionalContext="The run has used 80% of its token budget. Wrap up and hand off.")
    return None


def is_our_spawn(event: HookEvent) -> bool:
    """Returns whether the call starts one of bee-team's workers."""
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


def _worker_objection(event: HookEvent, caller: Caller) -> str | None:
    rules = caller.worker_rules
    if rules["finished"]:
        return "Your step is over. End your turn."
    rule = _first_hit(rules["deny"], event, caller)
    if rule:
        return f"Your role denies {rule}."
    if event.tool == "Agent":
        if caller.subagent or not rules["subagents"]:
            return "Your role starts no subagents."
        return None
    return file_writes.objection(event, caller) or _tool_objection(event, caller)


def _tool_objection(event: HookEvent, caller: Caller) -> str | None:
    rules = caller.worker_rules
    if rules["tools"] is None or event.tool in rules["tools"]:
        return None
    from beeteam.guard import permission_rules

    base = caller.rules["base"]
    if permission_rules.covers(rules["tools"], event.tool, event.input, base, event.text("cwd"), caller.copies):
        return None
    return f"That {event.tool} call is not among your role's tools: {', '.join(rules['tools']) or 'it has none'}."
