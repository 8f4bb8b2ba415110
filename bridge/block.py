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
        """Returns the record as an HTML comment."""
        # Two hyphens in a project's name could end the comment.
        return "<!-- bee-undo v1 {} -->".format(json.dumps(asdict(self)).replace("-", r"\u002d"))

    @classmethod
    def read(cls, block: str) -> Undo:
        """Reads the record in a block. With no readable one, nothing outside the block is ours."""
        match = UNDO.search(block)
        try:
            record = json.loads(match[1]) if match else {}
            return cls(str(record["added"]), str(record["found"]))
        except (ValueError, KeyError):
            return cls()


def begin(title: str, sections: str, *, existed: bool) -> Parts:
    """Returns a new file's text: a title, and the block. `existed` says that there was an empty file."""
    undo = Undo(f"{title}\n\n", "empty" if existed else "no file")
    return Parts(undo.added, _render(sections, undo, "\n"), "\n")


def append(text: str, sections: str) -> Parts:
    """Returns the text with the block after it, past a blank line and outside any code fence."""
    added = "" if text.endswith("\n") else "\n"
    fence = open_fence(text)
    if fence:
        added += f"{fence}\n"
    undo = Undo(added + "\n")
    ending = _line_ending(text)
    return Parts(text + undo.added.replace("\n", ending), _render(sections, undo, ending), ending)


def refresh(parts: Parts, sections: str) -> Parts:
    """Returns the same text with these sections in its block."""
    return Parts(parts.before, _render(sections, Undo.read(parts.block), _line_ending(parts.block)), parts.after)


def take_out(parts: Parts) -> str | None:
    """Returns the text without the block, or None if the file itself should go."""
    undo = Undo.read(parts.block)
    ending = _line_ending(parts.block)
    added = undo.added.replace("\n", ending)
    before = parts.before
    after = "".join(lines(parts.after)[1:])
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
