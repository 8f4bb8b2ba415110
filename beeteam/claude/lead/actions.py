"""The lines of a bee-next block."""

from __future__ import annotations

import json
import re
from typing import Any

Action = dict[str, Any]

RELAY = "Each line of the block is a tool call to make as written, or text to show the user word for word."
ORDERS = (
    "You lead a bee-team run: code decides, workers investigate, and you only relay. "
    f"{RELAY} Make a block's calls together and in order, then end your turn. "
    "Later blocks come from the Stop hook, and only those count. "
    'When a worker\'s message or notice arrives, answer "." and end your turn. '
    "Do not investigate, poll, or retype a report. If the user asks you something, answer as usual."
)


def call(tool: str, **arguments: object) -> Action:
    """Returns the line that has the lead call a tool."""
    return {"tool": tool, "input": arguments}


def say(text: str) -> Action:
    """Returns the line that has the lead show the user a text."""
    return {"say": text}


def block(actions: list[Action]) -> str:
    """Returns the actions as a fenced block, one line of JSON for each."""
    lines = (json.dumps(action, ensure_ascii=False, separators=(",", ":")) for action in actions)
    return "\n".join(["```bee-next", *map(_inert, lines), "```"])


def _inert(line: str) -> str:
    """Escapes whatever in a line of JSON could pass for a fence, a line break or a command's shell syntax."""
    return re.sub("[`\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", line)
