"""Where every hook enters Python. It starts without site-packages, and loads the engine only when it must."""

from __future__ import annotations

import json
import sys

from beeteam.host import identity
from beeteam.host.event import HookEvent, Reply
from beeteam.host.guard import guard

# Python itself exits 2 on a missing file. Only this code becomes the client's blocking 2, in hooks/call-python.
EXIT_BLOCK = 42
_VALIDATED = ("TeammateIdle", "TaskCompleted", "TaskCreated")
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_ENGINE_TOOLS = {"Agent", "AskUserQuestion", "SendMessage", "TaskCreate", "TaskStop", "TaskUpdate"}


def main() -> int:
    try:
        fields = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return 0
    if not isinstance(fields, dict):
        return 0
    event = HookEvent(fields)
    try:
        reply = _alarm(event) if sys.argv[1:] == ["alarm"] else respond(event)
    except Exception:
        from beeteam.host import crashes

        crashes.record(event)
        return 0
    if reply.objection:
        sys.stderr.buffer.write(reply.objection.encode("utf-8", "replace") + b"\n")
        return EXIT_BLOCK
    sys.stdout.write(reply.printed())
    return 0


def _alarm(event: HookEvent) -> Reply:
    from beeteam.host import alarm

    return alarm.wait_for_probe(event)


def respond(event: HookEvent) -> Reply:
    if event.name == "SessionStart":
        from beeteam.host import sessions

        sessions.mark_started(event.session)
        return Reply()
    if event.name == "UserPromptExpansion":
        from beeteam.host import stash

        stash.put(event)
        return Reply()
    caller = identity.identify(event)
    if caller is None:
        if event.name not in _VALIDATED:
            return Reply()
        from beeteam.host import handmade

        return handmade.validate(event)
    if event.name == "PreToolUse" and (denial := guard(event, caller)):
        return denial
    if event.name in _TOOL_EVENTS and event.tool not in _ENGINE_TOOLS and not _has_news(event, caller):
        return Reply()
    if sys.flags.no_site:
        import site

        site.main()
    from beeteam.host import routing

    return routing.route(event, caller)


def _has_news(event: HookEvent, caller: identity.Caller) -> bool:
    """Whether an ordinary tool call tells the engine something: a permission granted, or a session to remember."""
    if not caller.worker or not caller.rules["session"]:
        return False
    known = caller.rules["workers"][caller.worker]
    return bool(known["awaits_permission"] or not (known["agent_id"] or known["session"]))
