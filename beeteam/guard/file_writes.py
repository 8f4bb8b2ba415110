"""The guards on what a worker writes, with a tool or through the shell. They stay light."""

from __future__ import annotations

import os

from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.guard.identity import Caller
from beeteam.guard.owned import owns

_WRITING = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_PUBLISHING = ("commit", "push")
_DISCARDING = (
    "reset",
    "checkout",
    "switch",
    "restore",
    "stash",
    "clean",
    "rebase",
    "merge",
    "cherry-pick",
    "revert",
    "am",
)


def objection(event: HookEvent, caller: Caller) -> str:
    if event.tool == "Bash":
        return _git_objection(event, caller)
    if event.tool not in _WRITING:
        return ""
    try:
        target = os.path.realpath(os.path.join(event.text("cwd"), event.argument(_WRITING[event.tool])))
    except ValueError:
        return "That is not a path."
    scratch = caller.rules["workers"][caller.worker]["scratch"]
    if scratch and not caller.subagent and target.startswith(os.path.realpath(scratch) + os.sep):
        return ""
    return _path_objection(caller, os.path.relpath(target, os.path.realpath(caller.rules["base"])))


def _path_objection(caller: Caller, path: str) -> str:
    rules = caller.rules["workers"][caller.worker]
    if caller.subagent:
        return "A subagent only reads."
    if not rules["writes"]:
        scratch = rules["scratch"]
        instead = (
            f"Write in your scratch folder: {scratch}" if scratch else "Describe the change in your handoff instead."
        )
        return f"This step is read-only: it does not edit the project. {instead}"
    if rules["needs_plan"]:
        return "Your plan is not approved yet, so you cannot write. Hand off your `plan` first."
    top = path.split(os.sep)[0].lower()
    if top in (".git", ".bee") or (top == ".." and rules["owns"]):
        return f"{path} is not among the project's files that a worker may write."
    if path in caller.rules["frozen"]:
        return (
            f"{path} was seen to fail, and must pass as it is. If the test is wrong, hand off as blocked and say why."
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


def _git_objection(event: HookEvent, caller: Caller) -> str:
    if "git" not in event.argument("command"):
        return ""
    from beeteam.guard import permission_rules

    verbs = (*_PUBLISHING, *(_DISCARDING if caller.rules["has_writers"] else ()))
    rules = [f"Bash(git {verb}:*)" for verb in verbs]
    if permission_rules.first_hit(rules, "Bash", event.input, caller.rules["base"], event.text("cwd")):
        return "Workers do not commit, push, or let git change the working files: the user's uncommitted work is there."
    return ""


def _trace_folder(caller: Caller) -> str:
    return os.path.join(caller.folder, "shell", caller.worker)


def before_shell(event: HookEvent, caller: Caller) -> None:
    if event.tool == "Bash" and caller.rules["has_writers"]:
        from beeteam.guard import shell_writes

        command, call, base = event.argument("command"), event.text("tool_use_id"), caller.rules["base"]
        shell_writes.before(
            _trace_folder(caller),
            call,
            command,
            event.text("cwd"),
            base,
            lambda path: not _path_objection(caller, path),
        )


def after_shell(event: HookEvent, caller: Caller) -> Reply | None:
    if event.tool != "Bash" or not caller.worker or not caller.rules["has_writers"]:
        return None
    from beeteam.guard import shell_writes

    folder, base = _trace_folder(caller), caller.rules["base"]
    if shell_writes.after(folder, event.text("tool_use_id"), base) and (
        astray := shell_writes.outstanding(folder, base)
    ):
        return specific(event, additionalContext=shell_writes.advice(astray))
    return None
