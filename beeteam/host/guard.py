"""Decides on each tool call during a run, from the published rules alone. It stays light."""

from __future__ import annotations

import os

from beeteam.host.event import HookEvent, Reply, deny
from beeteam.host.identity import AGENT_TYPE_PREFIX, Caller
from beeteam.names import PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WRITING = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_COORDINATING = {"SendMessage", "ToolSearch", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"}
_LEADING = _COORDINATING | {"AskUserQuestion", "TaskStop", "ListAgents", "TeamCreate", "TeamDelete"}


def guard(event: HookEvent, caller: Caller) -> Reply | None:
    """A denial, or None to let the call go on."""
    if caller.worker:
        reason = _worker_objection(event, caller.rules["workers"][caller.worker])
    else:
        reason = _lead_objection(event, caller.rules)
    return deny(event, reason) if reason else None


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
    if event.tool in _COORDINATING:
        return ""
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
