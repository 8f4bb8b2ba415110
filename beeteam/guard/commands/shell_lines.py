"""Decides on a worker's shell line before it runs."""

from __future__ import annotations

from beeteam import shell
from beeteam.guard.commands import git_commands
from beeteam.guard.identity import Caller


def objection(line: str, cwd: str, caller: Caller) -> str | None:
    """Returns why the worker may not run the line, or None if it may."""
    for call in shell.calls(line, cwd):
        reason = git_commands.objection(call, caller)
        if not reason and caller.copies:
            reason = _copy_objection(call, caller, line)
        if reason:
            return reason
    return None


def _copy_objection(call: shell.Call, caller: Caller, line: str) -> str | None:
    from beeteam.guard.commands import shell_targets
    from beeteam.guard.in_copy import copy_bounds, installs

    reason = installs.objection(call, caller, line)
    if reason:
        return reason
    for path in shell_targets.of_call(call, guess=False):
        # Where a variable leads is not known. What such a command does to the project is reported after the step.
        if "$" in path.removeprefix(caller.root):
            continue
        reason = copy_bounds.objection(caller, path)
        if reason:
            return reason
    return None
