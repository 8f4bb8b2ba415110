"""Gets a worker's shell commands the variables with which its copy's code is what runs.

The user's allow rules match a command as it is written, and `export A=b; pytest` would bring a prompt that `pytest`
does not. So a command is rewritten only where nothing prompts. Elsewhere the worker is told, once.
"""

from __future__ import annotations

import shlex

from beeteam.guard.event import HookEvent, Reply, rewrite, specific
from beeteam.guard.identity import Caller
from beeteam.guard.tokens import Meter


def provide(event: HookEvent, caller: Caller) -> Reply | None:
    export = shlex.join(["export", *(f"{name}={value}" for name, value in caller.own["copy_env"].items())])
    if event.text("permission_mode") == "bypassPermissions" and event.tool != "PowerShell":
        return rewrite(event, {**event.input, "command": f"{export}\n{event.argument('command')}"})
    with Meter(caller.folder) as meter:
        if not meter.first_time("told_variables", caller.worker):
            return None
    return specific(
        event,
        additionalContext="This shell's variables lead to the user's project, so a command may run that code and not "
        f"your copy's. Start each command that runs the project's code with: {export};",
    )
