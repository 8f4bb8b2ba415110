"""Decides which files a worker may write, and holds its shell commands to the same."""

from __future__ import annotations

import os

from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.guard.identity import Caller
from beeteam.guard.owned import owns
from beeteam.guard.paths import folded, is_inside, relative
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS

_NEEDS_PLAN = "Your plan is not approved yet, so you cannot write. Hand off your `plan` first."


def objection(event: HookEvent, caller: Caller) -> str | None:
    """Returns why the worker may not make this write or run this shell line, or None if it may."""
    cwd = event.text("cwd") or caller.rules["base"]
    if event.tool in SHELL_TOOLS and (caller.copies or "git" in event.argument("command")):
        from beeteam.guard.commands import shell_lines

        return shell_lines.objection(event.argument("command"), cwd, caller)
    if event.tool not in WRITING_TOOLS:
        return None
    path = event.argument(WRITING_TOOLS[event.tool])
    if "\0" in path:
        return "That is not a path."
    return _write_objection(caller, os.path.join(cwd, os.path.expanduser(path)))


def _write_objection(caller: Caller, target: str) -> str | None:
    if caller.subagent:
        return "A subagent only reads."
    if caller.copies:
        if caller.worker_rules["needs_plan"]:
            return _NEEDS_PLAN
        from beeteam.guard.in_copy import copy_bounds

        return copy_bounds.objection(caller, target)
    if any(is_inside(target, folder) for folder in caller.own_folders):
        return None
    return _project_objection(caller, relative(target, caller.rules["base"]))


def _project_objection(caller: Caller, path: str) -> str | None:
    rules = caller.worker_rules
    if not rules["writes"]:
        instead = "Describe the change in your handoff instead."
        if rules["scratch"]:
            instead = f"Write in your scratch folder: {rules['scratch']}"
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
        return None
    for owner in caller.rules["owners"]:
        # A writer with no patterns is kept only from the files of those who are at work.
        counts = owner["worker"] != caller.worker and (rules["owns"] or owner["at_work"])
        if counts and owns(owner["owns"], path):
            return (
                f"{path} belongs to {owner['worker']} (step {owner['step']}). Message {owner['worker']} "
                "with the change that you need, or name it in your handoff."
            )
    if rules["owns"]:
        return f"{path} is outside the files that you own. Name the change in your handoff."
    return None


def _is_traced(event: HookEvent, caller: Caller) -> bool:
    return event.tool in SHELL_TOOLS and bool(caller.worker) and (caller.rules["has_writers"] or bool(caller.copies))


def _trace_folder(caller: Caller) -> str:
    return os.path.join(caller.folder, "shell", caller.worker)


def before_shell(event: HookEvent, caller: Caller) -> None:
    """Notes the state of the files that the command could write and the worker may not."""
    if not _is_traced(event, caller):
        return
    from beeteam.guard.commands import shell_writes

    base = caller.rules["base"]

    def may_write(path: str) -> bool:
        return _write_objection(caller, os.path.join(base, path)) is None

    call = event.text("tool_use_id")
    shell_writes.before(_trace_folder(caller), call, event.argument("command"), event.text("cwd"), base, may_write)


def after_shell(event: HookEvent, caller: Caller) -> Reply | None:
    """Tells the worker how to put back the files that its command changed and that it does not own."""
    if not _is_traced(event, caller):
        return None
    from beeteam.guard.commands import shell_writes

    folder = _trace_folder(caller)
    base = caller.rules["base"]
    if not shell_writes.after(folder, event.text("tool_use_id"), base):
        return None
    strays = shell_writes.outstanding(folder, base)
    if not strays:
        return None
    return specific(event, additionalContext=shell_writes.advice(strays, base))
