"""Decides which files a worker may write, and holds its shell commands to the same."""

from __future__ import annotations

import os

from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.guard.identity import Caller
from beeteam.guard.owned import owns
from beeteam.guard.paths import folded, is_inside, relative
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS

_NEEDS_PLAN = "Your plan is not approved yet, so you cannot write. Hand off your `plan` first."


def objection(event: HookEvent, caller: Caller) -> str:
    cwd = event.text("cwd") or caller.rules["base"]
    if event.tool in SHELL_TOOLS and (caller.copies or "git" in event.argument("command")):
        from beeteam.guard import shell_lines

        return shell_lines.objection(event.argument("command"), cwd, caller)
    if event.tool not in WRITING_TOOLS:
        return ""
    path = event.argument(WRITING_TOOLS[event.tool])
    if "\0" in path:
        return "That is not a path."
    return _write_objection(caller, os.path.join(cwd, os.path.expanduser(path)))


def _write_objection(caller: Caller, target: str) -> str:
    if caller.subagent:
        return "A subagent only reads."
    if caller.copies:
        from beeteam.guard import copy_bounds

        return _NEEDS_PLAN if caller.worker_rules["needs_plan"] else copy_bounds.objection(caller, target)
    if any(is_inside(target, folder) for folder in caller.own_folders):
        return ""
    return _project_objection(caller, relative(target, caller.rules["base"]))


def _project_objection(caller: Caller, path: str) -> str:
    rules = caller.worker_rules
    if not rules["writes"]:
        scratch = rules["scratch"]
        instead = (
            f"Write in your scratch folder: {scratch}" if scratch else "Describe the change in your handoff instead."
        )
        return f"This step is read-only: it does not edit the project. {instead}"
    if rules["needs_plan"]:
        return _NEEDS_PLAN
    top = path.split(os.sep)[0].lower()
    if top in (".git", ".bee") or (top == ".." and rules["owns"]):
        return f"{path} is not among the project's files that a worker may write."
    if folded(path) in map(folded, caller.rules["frozen"]):
        return (
            f"{path} was seen to fail, and must pass as it is. If the test is wrong, "
            "hand off with `dispute`: the reason. The test writer then looks at it again."
        )
    if any(owns(area, path) for area in rules["owns"]):
        return ""
    others = (owner for owner in caller.rules["owners"] if owner["worker"] != caller.worker)
    owner = next((owner for owner in others if (rules["owns"] or owner["at_work"]) and owns(owner["owns"], path)), None)
    if owner:
        return (
            f"{path} belongs to {owner['worker']} (step {owner['step']}). Message {owner['worker']} with the change "
            "that you need, or name it in your handoff."
        )
    return f"{path} is outside the files that you own. Name the change in your handoff." if rules["owns"] else ""


def _is_traced(event: HookEvent, caller: Caller) -> bool:
    return event.tool in SHELL_TOOLS and bool(caller.worker) and (caller.rules["has_writers"] or bool(caller.copies))


def _trace_folder(caller: Caller) -> str:
    return os.path.join(caller.folder, "shell", caller.worker)


def before_shell(event: HookEvent, caller: Caller) -> None:
    if _is_traced(event, caller):
        from beeteam.guard import shell_writes

        command, call, base = event.argument("command"), event.text("tool_use_id"), caller.rules["base"]
        shell_writes.before(
            _trace_folder(caller),
            call,
            command,
            event.text("cwd"),
            base,
            lambda path: not _write_objection(caller, os.path.join(base, path)),
        )


def after_shell(event: HookEvent, caller: Caller) -> Reply | None:
    if not _is_traced(event, caller):
        return None
    from beeteam.guard import shell_writes

    folder, base = _trace_folder(caller), caller.rules["base"]
    if shell_writes.after(folder, event.text("tool_use_id"), base) and (
        astray := shell_writes.outstanding(folder, base)
    ):
        return specific(event, additionalContext=shell_writes.advice(astray, base))
    return None
