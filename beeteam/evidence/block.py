"""Finds the bee-handoff block in a reply. It needs no library, so it serves teams made by hand too."""

from __future__ import annotations

import json
import re

MAX_BYTES = 256 * 1024
_OPENING = re.compile(r"(?:```|~~~)[ \t]*bee-handoff(?:[ \t]*\r?\n|[ \t]*(?=\{))\s*", re.IGNORECASE)


class Malformed(Exception):
    """Tells the author what is wrong with a handoff."""


def has_block(reply: str) -> bool:
    """Returns whether the reply opens a bee-handoff block."""
    return _OPENING.search(reply) is not None


def read_block(reply: str) -> dict[str, object]:
    """Returns the object in the reply's last block. Raises Malformed."""
    size = len(reply.encode("utf-8", "replace"))
    if size > MAX_BYTES:
        raise Malformed(f"The reply has {size:,} bytes, and the limit for a handoff is 256 KB. Quote less.")
    last: object = Malformed("The reply has no fenced bee-handoff block.")
    position = 0
    while opening := _OPENING.search(reply, position):
        position = opening.end()
        try:
            # The JSON decides where the block ends, since a quote in it may hold a fence.
            value, position = json.JSONDecoder(strict=False).raw_decode(reply, position)
            last = json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
        except json.JSONDecodeError as error:
            near = reply[max(opening.end(), error.pos - 30) : error.pos + 30]
            last = Malformed(f"The block is not valid JSON: {error.msg}, near {near!r}.")
            position = max(position, error.pos)
        except (RecursionError, ValueError):
            raise Malformed("The block's JSON is nested too deeply, or holds a number that is too long.") from None
    if isinstance(last, Malformed):
        raise last
    if not isinstance(last, dict):
        raise Malformed("The block must hold one JSON object.")
    return last
