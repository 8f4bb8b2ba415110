"""Puts the block into a text and takes it out again. No I/O."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass

from bridge.markers import END, START, Parts, lines, open_fence

HEADING = "## Bee Skills Context (auto-injected for Agent Teams)"
OPENING = "This section is for `bee-` workers in an agent team. Other sessions can ignore it."
UNDO = re.compile(r"<!-- bee-undo v1 (\{.*\}) -->")


@dataclass(frozen=True)
class Undo:
    """What the first write did outside the block. Kept in a comment in the block, which the model never sees."""

    added: str = ""  # what was put before the block, with LF endings, so that it outlives git's conversions
    found: str = "text"  # or "empty", or "no file"

    def comment(self) -> str:
        # Two hyphens in a project's name could end the comment.
        return "<!-- bee-undo v1 {} -->".format(json.dumps(asdict(self)).replace("-", r"\u002d"))

    @classmethod
    def read(cls, block: str) -> Undo:
        """With no readable record, nothing outside the block is ours."""
        match = UNDO.search(block)
        try:
            record = json.loads(match[1]) if match else {}
            return cls(str(record["added"]), str(record["found"]))
        except (ValueError, KeyError):
            return cls()


def begin(title: str, sections: str, *, existed: bool) -> Parts:
    undo = Undo(f"{title}\n\n", "empty" if existed else "no file")
    return Parts(undo.added, _render(sections, undo, "\n"), "\n")


def append(text: str, sections: str) -> Parts:
    fence = open_fence(text)
    undo = Undo(("" if text.endswith("\n") else "\n") + (f"{fence}\n" if fence else "") + "\n")
    ending = _line_ending(text)
    return Parts(text + undo.added.replace("\n", ending), _render(sections, undo, ending), ending)


def refresh(parts: Parts, sections: str) -> Parts:
    return Parts(parts.before, _render(sections, Undo.read(parts.block), _line_ending(parts.block)), parts.after)


def take_out(parts: Parts) -> str | None:
    """The text without the block, or None if the file itself should go."""
    undo, ending = Undo.read(parts.block), _line_ending(parts.block)
    added = undo.added.replace("\n", ending)
    before, after = parts.before, "".join(lines(parts.after)[1:])
    if not after and undo.found == "text" and before.endswith(added):
        return before.removesuffix(added)
    if not after and before == added:
        return None if undo.found == "no file" else ""
    # The user's text now leans on the title, the last newline or the closed fence, so only the blank line goes.
    if added and before.endswith(ending * 2):
        before = before.removesuffix(ending)
    return before + after


def _render(sections: str, undo: Undo, ending: str) -> str:
    body = [row.rstrip("\r\n") for row in lines(sections.strip())]
    return ending.join([START, undo.comment(), "", HEADING, "", OPENING, "", *body, "", END])


def _line_ending(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
