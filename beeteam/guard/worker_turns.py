"""A worker's test run waits for its turn before its call, and so before its time limit starts."""

from __future__ import annotations

from beeteam.guard import turns
from beeteam.guard.event import HookEvent
from beeteam.guard.identity import Caller

_PATIENCE_SECONDS = 240  # well under the time after which a silent worker is given up
_USUAL_SECONDS = 120  # the client's default limit for a command
_LONGEST_SECONDS = 600  # the most that it grants
_SPARE_SECONDS = 15
_DIALOG_SECONDS = 30  # No hook tells when a dialog is answered, and the user may be away.
_NO_TURN = "Test runs in this project take turns, and others are still under way. Make the same call again."


def begin(event: HookEvent, caller: Caller) -> str | None:
    """Waits for a turn if the call is a test run. Returns what to tell the worker if none came in time."""
    if event.tool != "Bash" or not caller.rules.get("takes_turns") or not _is_test_run(event, caller):
        return None
    seconds: float = _USUAL_SECONDS
    milliseconds = event.input.get("timeout")
    if isinstance(milliseconds, (int, float)) and milliseconds > 0:
        seconds = milliseconds / 1000
    try:
        turns.lease(
            caller.root,
            caller.rules["run"],
            caller.worker,
            event.text("tool_use_id"),
            pid=caller.rules.get("pid", 0),
            seconds=min(seconds, _LONGEST_SECONDS) + _SPARE_SECONDS,
            patience=_PATIENCE_SECONDS,
        )
    except turns.NoTurn:
        return _NO_TURN
    return None


def follow(event: HookEvent, caller: Caller) -> None:
    """Ends the worker's turn when its call ends. A denial has no event, so its next call or its stop does too."""
    call = turns.leased_call(caller.root, caller.rules["run"], caller.worker)
    if call is None or event.name == "Notification":
        return
    if event.name == "PermissionRequest":
        turns.cut_short(caller.root, caller.rules["run"], caller.worker, _DIALOG_SECONDS)
    elif event.text("tool_use_id") == call or not (caller.subagent or event.name.startswith("PostToolUse")):
        turns.cut_short(caller.root, caller.rules["run"], caller.worker)


def _is_test_run(event: HookEvent, caller: Caller) -> bool:
    from beeteam import shell
    from beeteam.guard.commands import project_tools

    line = event.argument("command")
    suite = caller.rules.get("suite", "")
    if suite and suite in line:
        return True
    return any(project_tools.runs_tests(call, suite) for call in shell.calls(line, event.text("cwd") or caller.root))
