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
    return {"tool": tool, "input": arguments}


def say(text: str) -> Action:
    return {"say": text}


def block(actions: list[Action]) -> str:
    lines = (json.dumps(action, ensure_ascii=False, separators=(",", ":")) for action in actions)
    # Nothing in a line may pass for a fence, a line break or a command's shell syntax.
    inert = (re.sub("[`\x85\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", line) for line in lines)
    return "\n".join(["```bee-next", *inert, "```"])
