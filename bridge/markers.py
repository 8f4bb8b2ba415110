"""Finds the block in Markdown. A marker counts when it is a line of its own, outside any code fence."""

from __future__ import annotations

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

START = "<!-- BEE-SKILLS-BRIDGE-START — auto-managed, do not edit by hand -->"
END = "<!-- BEE-SKILLS-BRIDGE-END -->"


class BadMarker(Exception):
    """A marker on this line is doubled, or lacks its partner."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Parts:
    """A text cut around its block. `after` opens with the line ending of the end marker."""

    before: str
    block: str
    after: str


def lines(text: str) -> list[str]:
    """Splits the text into lines as Markdown does, each with its ending."""
    # str.splitlines also breaks at form feeds and the like, and would disagree with the parser's line numbers.
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def split(text: str) -> Parts | None:
    """Cuts the text around its block, or returns None if it has none. Raises BadMarker."""
    rows = lines(text)
    marked = [index for index, row in enumerate(rows) if row.strip() in (START, END)]
    if marked:
        quoted = {index for token in _code(text) if token.map for index in range(*token.map)}
        marked = [index for index in marked if index not in quoted]
    if not marked:
        return None
    starts = [index for index in marked if rows[index].strip() == START]
    ends = [index for index in marked if rows[index].strip() == END]
    for kind, places in (("start", starts), ("end", ends)):
        if len(places) > 1:
            raise BadMarker(places[1] + 1, f"the bridge's {kind} marker is doubled (first on line {places[0] + 1})")
    if not ends:
        raise BadMarker(starts[0] + 1, "the bridge's start marker has no end marker")
    if not starts or ends[0] < starts[0]:
        raise BadMarker(ends[0] + 1, "the bridge's end marker has no start marker before it")
    before = "".join(rows[: starts[0]])
    block = "".join(rows[starts[0] : ends[0] + 1]).rstrip("\r\n")
    return Parts(before, block, text[len(before) + len(block) :])


def open_fence(text: str) -> str:
    """Returns the backticks or tildes of a fence that would swallow a block put after the text, if there is one."""
    extended = f"{text}\n\n{START}\n"
    last = len(lines(extended))
    return next((token.markup for token in _code(extended) if token.map and token.map[1] == last), "")


def _code(text: str) -> list[Token]:
    return [token for token in MarkdownIt().disable("inline").parse(text) if token.type in ("fence", "code_block")]
