"""Where every hook enters Python. It starts without site-packages, and loads the engine only when it must."""

from __future__ import annotations

import json
import os
import sys

from beeteam.guard import file_writes, identity, transcript
from beeteam.guard.event import HookEvent, Reply
from beeteam.guard.tool_calls import guard

# Python itself exits 2 on a missing file. Only this code becomes the client's blocking 2, in hooks/call-python.
EXIT_BLOCK = 42
_VALIDATED = ("TeammateIdle", "TaskCompleted", "TaskCreated")
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENGINE_TOOLS = {
    "Agent",
    "AskUserQuestion",
    "SendMessage",
    "TaskCreate",
    "TaskStop",
    "TaskUpdate",
    "TeamCreate",
    "TeamDelete",
}


def main() -> int:
    try:
        fields = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return 0
    if not isinstance(fields, dict):
        return 0
    event = HookEvent(fields)
    try:
        reply = _BESIDE_RUNS.get("".join(sys.argv[1:]), respond)(event)
    except Exception as error:
        from beeteam.guard import crashes

        reply = crashes.record(event, error)
    if reply.objection:
        sys.stderr.buffer.write(reply.objection.encode("utf-8", "replace") + b"\n")
        return EXIT_BLOCK
    sys.stdout.write(reply.printed())
    return 0


def _alarm(event: HookEvent) -> Reply:
    from beeteam.claude.hooks import alarm

    return alarm.wait(event)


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


# Second hooks on an event, by the argument that hooks.json gives them.
_BESIDE_RUNS = {"alarm": _alarm, "observe": _observe, "suggestion": _suggestion_answered}


def respond(event: HookEvent) -> Reply:
    if event.name == "SessionStart":
        from beeteam.claude import sessions

        sessions.mark_started(event.session)
        if not identity.open_runs(event):
            return Reply()
        _load_libraries()
        from beeteam.claude import resuming
        from beeteam.claude.hooks import worker

        is_worker = event.text("agent_type").startswith(identity.AGENT_TYPE_PREFIX)
        return worker.own_session_started(event) if is_worker else resuming.greet(event)
    if event.name == "UserPromptExpansion":
        from beeteam.claude.slash import stash

        stash.put(event)
        return Reply()
    caller = identity.identify(event)
    if caller is None:
        if event.name not in _VALIDATED:
            return Reply()
        from beeteam.claude.hooks import manual_team

        return manual_team.validate(event)
    verdict = guard(event, caller) if event.name == "PreToolUse" else None
    if event.name in ("PostToolUse", "PostToolUseFailure"):
        verdict = file_writes.after_shell(event, caller)
    if caller.subagent:
        return verdict or Reply()
    ordinary = event.name in _TOOL_EVENTS and (verdict or event.tool not in _ENGINE_TOOLS)
    if ordinary and (event.tool in _ENGINE_TOOLS or not _has_news(event, caller)):
        return verdict or Reply()
    _load_libraries()
    from beeteam.claude.hooks import routing

    reply = routing.route(event, caller)
    return verdict or reply


def _load_libraries() -> None:
    if sys.flags.no_site:
        import site

        site.main()


def _has_news(event: HookEvent, caller: identity.Caller) -> bool:
    """Whether an ordinary tool call tells the engine something: a permission granted, or a transcript to meter."""
    if not caller.worker or not caller.rules["session"]:
        return False
    known = caller.rules["workers"][caller.worker]
    return bool(known["awaits_permission"]) or transcript.own_transcript(event) not in known["transcripts"]
