"""Decides on a worker's shell line before it runs."""

from __future__ import annotations

from beeteam import shell
from beeteam.guard import git_commands
from beeteam.guard.identity import Caller


def objection(line: str, cwd: str, caller: Caller) -> str:
    for call in shell.calls(line, cwd):
        if reason := git_commands.objection(call, caller) or (caller.copies and _copy_objection(call, caller, line)):
            return reason
    return ""


def _copy_objection(call: shell.Call, caller: Caller, line: str) -> str:
    from beeteam.guard import copy_bounds, installs, shell_targets

    # Where a variable leads is not known. What such a command does to the project is reported after the step.
    paths = (path for path in shell_targets.of_call(call, guess=False) if "$" not in path.removeprefix(caller.root))
    out_of_bounds = (copy_bounds.objection(caller, path) for path in paths)
    return installs.objection(call, caller, line) or next(filter(None, out_of_bounds), "")
