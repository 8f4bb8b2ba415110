"""A hook's input and its possible replies."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class HookEvent:
    """The JSON that the client gives a hook. A field of the wrong type reads as empty."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name")
        self.session = self.text("session_id")
        self.agent_id = self.text("agent_id")
        self.tool = self.text("tool_name")
        self.input = self.mapping("tool_input")

    @property
    def response(self) -> HookEvent:
        return HookEvent(self.mapping("tool_response"))

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    def mapping(self, key: str) -> dict[str, Any]:
        value = self.fields.get(key)
        return value if isinstance(value, dict) else {}

    def argument(self, key: str) -> str:
        """Returns one of the tool call's arguments, as text."""
        value = self.input.get(key)
        return value if isinstance(value, str) else ""


class Reply:
    """A hook's answer. `output` goes to the client as JSON. `objection` blocks the event and goes to the model."""

    def __init__(self, output: dict[str, Any] | None = None, objection: str = "") -> None:
        self.output = output or {}
        self.objection = objection

    def printed(self) -> str:
        """Returns what the hook writes to stdout."""
        return json.dumps(self.output) if self.output else ""


def specific(event: HookEvent, **fields: object) -> Reply:
    """Returns a reply with these fields under `hookSpecificOutput`."""
    return Reply({"hookSpecificOutput": {"hookEventName": event.name, **fields}})


def deny(event: HookEvent, reason: str) -> Reply:
    """Returns the reply that denies a tool call, and tells the model why."""
    return specific(event, permissionDecision="deny", permissionDecisionReason=reason)


def rewrite(event: HookEvent, arguments: dict[str, Any]) -> Reply:
    """Changes a tool call without approving it: the user's permissions stand."""
    return specific(event, updatedInput=arguments)
