"""A hook's input and its possible replies."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class HookEvent:
    """A field of the wrong type reads as empty."""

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
        value = self.input.get(key)
        return value if isinstance(value, str) else ""


class Reply:
    """`output` goes to the client as JSON. `objection` blocks the event and goes to the model."""

    def __init__(self, output: dict[str, Any] | None = None, objection: str = "") -> None:
        self.output, self.objection = output or {}, objection

    def printed(self) -> str:
        return json.dumps(self.output) if self.output else ""


def specific(event: HookEvent, **fields: object) -> Reply:
    return Reply({"hookSpecificOutput": {"hookEventName": event.name, **fields}})


def deny(event: HookEvent, reason: str) -> Reply:
    return specific(event, permissionDecision="deny", permissionDecisionReason=reason)


def rewrite(event: HookEvent, arguments: dict[str, Any]) -> Reply:
    """Changes a tool call without approving it: the user's permissions stand."""
    return specific(event, updatedInput=arguments)
