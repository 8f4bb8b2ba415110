"""Answers a call of a worker that has a copy: its permission, and the variables that its commands need."""

from __future__ import annotations

import shlex

from beeteam import variables
from beeteam.guard.event import HookEvent, Reply, deny, specific
from beeteam.guard.identity import Caller
from beeteam.guard.in_copy import twins
from beeteam.guard.in_copy.copy_access import Access
from beeteam.guard.permission_rules import PATH_ARGUMENTS
from beeteam.guard.tokens import Meter
from beeteam.names import SHELL_TOOLS


def answer(event: HookEvent, caller: Caller) -> Reply | None:
    """Allows, denies or asks about the call, and puts the copy's variables before a command that will not prompt.

    The user's allow rules match a command as it is written, so one that may prompt is left as it is.
    """
    access = Access(event, caller)
    standing = access.standing()
    is_ours_to_judge = caller.rules.get("driver") != "module"
    if standing == "denied" and is_ours_to_judge:
        return deny(event, f"The user's rule {access.rule} denies this, in a copy as in the project.")
    if standing == "asked" and is_ours_to_judge:
        return specific(event, permissionDecision="ask", permissionDecisionReason=f"Your rule {access.rule} asks.")
    fields: dict[str, object] = {}
    if standing == "consented" or (standing == "allowed" and is_ours_to_judge):
        fields["permissionDecision"] = "allow"
    export = _export(event, caller)
    if export and (standing in ("consented", "allowed") or event.text("permission_mode") == "bypassPermissions"):
        fields["updatedInput"] = {**event.input, "command": export + event.argument("command")}
    elif export and _needs_variables(caller) and _is_untold(caller):
        fields["additionalContext"] = (
            "This shell lacks your copy's variables, so a command may run the user's code and not your copy's. "
            f"Start each command that runs the project's code with: {export.strip()};"
        )
    return specific(event, **fields) if fields else None


def answer_for_owner(event: HookEvent, unknown: Caller) -> Reply | None:
    """Answers a call as that of the worker whose copy it names, where the client does not say who calls."""
    named = [event.text("cwd"), *(event.argument(key) for key in ("command", *PATH_ARGUMENTS.values()))]
    for name, rules in unknown.rules["workers"].items():
        owner = Caller(unknown.root, unknown.rules, name)
        if not rules["finished"] and any(copy in text for copy in owner.copies for text in named):
            return answer(event, owner)
    return None


def twins_for_module(event: HookEvent, caller: Caller) -> Reply:
    """Returns the calls that the module has the client judge, without the variables that `answer` put in."""
    arguments = dict(event.input)
    if event.tool in SHELL_TOOLS:
        arguments["command"] = event.argument("command").removeprefix(_export(event, caller))
    return Reply({"twins": twins.of(HookEvent({**event.fields, "tool_input": arguments}), caller)})


def _export(event: HookEvent, caller: Caller) -> str:
    """Returns the line that sets the copy's variables, or "" if the call needs none."""
    if event.tool not in ("Bash", "Monitor"):
        return ""
    settings = [f"{name}={value}" for name, value in caller.worker_rules.get("copy_env", {}).items()]
    commands = [["unset", *variables.leading_back()], ["export", *settings]]
    line = "; ".join(shlex.join(words) for words in commands if words[1:])
    return f"{line}\n" if line else ""


def _needs_variables(caller: Caller) -> bool:
    """Returns whether the variables are worth a prompt. The copy's number is so only if test runs overlap."""
    others = caller.worker_rules.get("copy_env", {}).keys() - {"BEE_COPY"}
    return bool(others or variables.leading_back()) or caller.rules.get("takes_turns") is False


def _is_untold(caller: Caller) -> bool:
    with Meter(caller.folder) as meter:
        return meter.first_time("told_variables", caller.worker)
