"""Decides on each tool call during a run, from the published rules alone. It stays light."""

from __future__ import annotations

import os

from beeteam.engine.meter import Meter
from beeteam.host.event import HookEvent, Reply, deny, specific
from beeteam.host.identity import AGENT_TYPE_PREFIX, Caller
from beeteam.names import PREFIX
from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WRAP_UP = 0.8
WRITING = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_COORDINATING = {"SendMessage", "ToolSearch", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"}
_LEADING = _COORDINATING | {"AskUserQuestion", "TaskStop", "ListAgents", "TeamCreate", "TeamDelete"}


def guard(event: HookEvent, caller: Caller) -> Reply | None:
    """A denial or a warning, or None to let the call go on as it is."""
    folder = os.path.join(caller.root, ".bee", "runs", caller.rules["run"])
    if not caller.worker:
        reason = _lead_objection(event, caller.rules)
        # Where nothing can be stored, neither could the news that the user has prompted this turn.
        return deny(event, reason) if reason and files.can_write(folder) else None
    if event.tool in _COORDINATING:
        return None
    reason = _worker_objection(event, caller.rules["workers"][caller.worker])
    return deny(event, reason) if reason else _check_budget(event, caller, folder)


def _check_budget(event: HookEvent, caller: Caller, folder: str) -> Reply | None:
    budget = caller.rules["budget"]
    with Meter(folder) as meter:
        meter.advance(caller.rules["metered"])
        if meter.total() >= budget:
            meter.first_time("denied", caller.worker)
            return deny(event, "The run's token budget is spent. Hand off what you have now, and say what is left.")
        if meter.total() >= _WRAP_UP * budget and meter.first_time("warned", caller.worker):
            return specific(event, additionalContext="The run has used 80% of its token budget. Wrap up and hand off.")
    return None


def is_our_spawn(event: HookEvent) -> bool:
    starts = {"name": PREFIX, "subagent_type": AGENT_TYPE_PREFIX, "prompt": "Step: "}
    return event.tool == "Agent" and any(event.argument(key).startswith(start) for key, start in starts.items())


def _lead_objection(event: HookEvent, rules: dict[str, Any]) -> str:
    # A prompt typed while the lead is busy is announced in the turn that is ending, and served in a new one.
    queued_prompt = rules["prompted_in"] not in ("", event.text("prompt_id"))
    if not rules["lead_held"] or queued_prompt or event.tool in _LEADING or is_our_spawn(event):
        return ""
    return (
        f"The workers of {rules['run']} do the investigating, and the lead only relays bee-next blocks. "
        "End your turn now. The user can stop the run with /team:cancel."
    )


def _worker_objection(event: HookEvent, rules: dict[str, Any]) -> str:
    if rules["finished"]:
        return "Your step is over. End your turn."
    if event.tool in WRITING and (reason := _write_objection(event, rules)):
        return reason
    if rules["tools"] is not None and event.tool not in rules["tools"]:
        return f"Your role does not have {event.tool}. Its tools: {', '.join(rules['tools']) or 'none'}."
    return ""


def _write_objection(event: HookEvent, rules: dict[str, Any]) -> str:
    target = os.path.realpath(os.path.join(event.text("cwd"), event.argument(WRITING[event.tool])))
    scratch = rules["scratch"]
    if scratch and target.startswith(os.path.realpath(scratch) + os.sep):
        return ""
    instead = f"Write in your scratch folder: {scratch}" if scratch else "Describe the change in your handoff instead."
    return f"This step is read-only: it does not edit the project. {instead}"
