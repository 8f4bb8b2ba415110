"""The lines of a bee-next block."""

from __future__ import annotations

import json
import re
from typing import Any

Action = dict[str, Any]


def call(tool: str, **arguments: object) -> Action:
    return {"tool": tool, "input": arguments}


def say(text: str) -> Action:
    return {"say": text}


def block(actions: list[Action]) -> str:
    lines = (json.dumps(action, ensure_ascii=False, separators=(",", ":")) for action in actions)
    # Nothing in a line may pass for a fence, a line break or a command's shell syntax.
    inert = (re.sub("[`\x85\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", line) for line in lines)
    return "\n".join(["```bee-next", *inert, "```"])
