"""Sends each hook event to the guards, and on to the engine only if the engine has a use for it.

A hook starts without site-packages, so everything beyond the guards is imported where it is needed.
"""

from __future__ import annotations

import os
import sys

from beeteam.guard import file_writes, identity, tool_calls, transcript, users_turn, worker_turns
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.names import MODULE_HANDOFF_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TEAM_EVENTS = ("TeammateIdle", "TaskCompleted", "TaskCreated")
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENGINE_TOOLS = {
    "Agent",
    "AskUserQuestion",
    "SendMessage",
    "SubagentHandback",
    "TaskCreate",
    "TaskStop",
    "TaskUpdate",
    "TeamCreate",
    "TeamDelete",
}


def responder(argument: str) -> Callable[[HookEvent], Reply]:
    """Returns the function for a hook. An event's second hook in hooks.json is told apart by its argument."""
    others = {"alarm": _alarm, "observe": _observe, "suggestion": _suggestion_answered, "twins": _twins}
    return others.get(argument, respond)


def respond(event: HookEvent) -> Reply:
    """Answers an event's main hook."""
    users_turn.follow(event)  # first, so that nothing which fails below can lose the user's prompt
    if event.name == "SessionStart":
        return _session_started(event)
    if event.name == "UserPromptExpansion":
        return _command_typed(event)
    if event.name == "UserPromptSubmit":
        _prompted(event)
    if event.name == "PostToolUse" and event.tool == "AskUserQuestion":
        from beeteam.claude.slash import stash

        stash.note_answer(event)
    if event.name == "Stop":
        from beeteam.claude.hooks import alarm

        return alarm.set_by(event, _stopping)
    return _in_a_run(event)


def _prompted(event: HookEvent) -> None:
    from beeteam.claude.hooks import alarm, sandbox

    alarm.silence(event.session)
    sandbox.forget_stale()
    if not event.text("prompt").lstrip().startswith(("/", *users_turn.NOTICES)):
        sandbox.forget(event.session)  # The user interrupted it, and moved on.


def _stopping(event: HookEvent) -> Reply:
    from beeteam.claude.hooks import sandbox
    from beeteam.claude.slash import stash

    postponed = stash.awaited(event) or sandbox.postponed(event)
    if postponed is None:
        return _in_a_run(event)
    _load_libraries()
    from beeteam.claude.slash import dispatch

    command, sandbox_folder = postponed
    return specific(event, additionalContext=dispatch.respond(command, event.session, sandbox_folder))


def _in_a_run(event: HookEvent) -> Reply:
    caller = identity.identify(event)
    if caller is None:
        return _outside_runs(event)
    if (
        not caller.worker
        and caller.rules.get("driver") == "module"
        and event.name not in ("Notification", "SessionEnd")
    ):
        return Reply()  # The module drives the run, and the conversation is the user's.
    if caller.worker:
        worker_turns.follow(event, caller)  # before the engine, whose lock may be held by one that waits for the turn
    verdict = None
    if event.name == "PreToolUse":
        verdict = tool_calls.guard(event, caller)
    elif event.name in ("PostToolUse", "PostToolUseFailure"):
        verdict = file_writes.after_shell(event, caller)
    if not _concerns_engine(event, caller, decided=verdict is not None):
        return verdict or Reply()
    try:
        _load_libraries()
        from beeteam.claude.hooks import routing

        reply = routing.route(event, caller)
    except Exception as error:
        if verdict is None:
            raise
        from beeteam.guard import crashes

        reply = crashes.record(event, error)  # The guard's verdict stands without the engine.
    return verdict or reply


def _concerns_engine(event: HookEvent, caller: identity.Caller, decided: bool) -> bool:
    if caller.subagent or event.tool == MODULE_HANDOFF_TOOL:
        return False
    if event.name not in _TOOL_EVENTS:
        return True
    if event.tool in _ENGINE_TOOLS:
        return not decided
    if not caller.worker or not caller.rules["session"]:
        return False
    if caller.worker_rules.get("watched"):
        return not decided
    # Any other call matters only if it shows that a permission was granted, or names a new transcript to meter.
    return (
        caller.worker_rules["awaits_permission"]
        or transcript.own_transcript(event) not in caller.worker_rules["transcripts"]
    )


def _session_started(event: HookEvent) -> Reply:
    from beeteam.claude import sessions

    sessions.mark_started(event.session)
    if not identity.open_runs(event):
        return Reply()
    _load_libraries()
    from beeteam.claude import resuming
    from beeteam.claude.hooks import worker

    if event.text("agent_type").startswith(identity.AGENT_TYPE_PREFIX):
        return worker.own_session_started(event)
    return resuming.greet(event)


def _command_typed(event: HookEvent) -> Reply:
    from beeteam.claude.slash import stash
    from beeteam.health import restrictions

    if event.text("command_name").startswith(stash.COMMAND_PREFIX) and not identity.open_runs(event):
        users_turn.forget(event.session)
    stash.put(event)
    return restrictions.explain_skipped_command(event)


def _outside_runs(event: HookEvent) -> Reply:
    if event.name not in _TEAM_EVENTS:
        return Reply()
    from beeteam.claude.hooks import manual_team

    return manual_team.validate(event)


def _alarm(event: HookEvent) -> Reply:
    if event.name != "Stop":
        return Reply()
    caller = identity.identify(event)
    if caller is None or caller.worker or caller.rules.get("driver") == "module":
        return Reply()
    _load_libraries()
    from beeteam.claude.hooks import alarm

    return alarm.wait(event, caller)


def _twins(event: HookEvent) -> Reply:
    """Answers the module, which asks on its own and not through a hook."""
    caller = identity.identify(event)
    if caller is None or not caller.worker or not caller.copies:
        return Reply()
    from beeteam.guard.in_copy import copy_calls

    return copy_calls.twins_for_module(event, caller)


def _observe(event: HookEvent) -> Reply:
    from beeteam.suggest import observing

    observing.session_ended(event)
    return Reply()


def _suggestion_answered(event: HookEvent) -> Reply:
    from beeteam.claude import sessions

    if not os.path.isfile(sessions.file_for("suggestions", event.session)):
        return Reply()
    _load_libraries()
    from beeteam.suggest import command

    return command.take_answers(event)


def _load_libraries() -> None:
    if sys.flags.no_site:
        import site

        site.main()
