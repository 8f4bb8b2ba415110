"""Keeps users' and models' text inert in prompts, Markdown and terminals."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INLINE_MARKUP = re.compile(
    r"""
    [\\`]
    | <(?=[^\s=])                       # a tag
    | \](?=[(\[:])                      # a link
    | &(?=\#?\w+;)                      # an entity
    | (?<!\ )[*~] | [*~](?!\ )          # emphasis, unless it stands between spaces
    | (?<![^\W_])_ | _(?![^\W_])        # the same, unless it stands within a word
    """,
    re.VERBOSE,
)


def printable(text: str) -> str:
    """Returns the text without the characters that could drive a terminal."""
    return _CONTROL.sub("", text)


def one_line(text: str, limit: int = 0) -> str:
    """Returns the text as one printable line, cut to `limit` characters if that is given."""
    line = " ".join(printable(" ".join(text.split())).split())
    if 0 < limit < len(line):
        return line[: limit - 1] + "…"
    return line


def indentation(line: str | bytes) -> int:
    """Returns how many characters of white space the line starts with."""
    return len(line) - len(line.lstrip())


def excerpt(output: str, limit: int) -> str:
    """Returns the first and the last lines of a long output, whole. A failing input may stand at either end."""
    if len(output) <= limit:
        return output
    lines = [one_line(line, limit // 4) if len(line) > limit // 4 else line for line in output.split("\n")]
    start = _lines_within(lines, limit // 2)
    end = _lines_within(lines[::-1], limit // 2)
    if start + end >= len(lines):
        return "\n".join(lines)
    return "\n".join([*lines[:start], f"… ({count(len(lines) - start - end, 'line')} left out)", *lines[-end:]])


def _lines_within(lines: list[str], limit: int) -> int:
    return sum(1 for size in itertools.accumulate(len(line) + 1 for line in lines) if size <= limit)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(text: str, label: str = "text") -> str:
    """Returns the text in a code fence that nothing in it can close."""
    fence = _ticks(text, 3)
    return f"{fence}{label}\n{text}\n{fence}"


def code_span(text: str) -> str:
    """Returns the text as one line in a code span that nothing in it can close."""
    line = one_line(text)
    ticks = _ticks(line, 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def markdown_text(text: str) -> str:
    """Returns one line of Markdown that opens no block, tag, link, image or emphasis. Simple code spans are kept."""
    parts = re.split(r"((?<!`)`[^`]+`(?!`))", one_line(text))
    parts[::2] = [_INLINE_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    return re.sub(r"^(?:\d+(?=[.)] )|(?=[#>|=+-]))", r"\g<0>\\", "".join(parts))


def listed(names: Collection[str], *, most: int = 20, width: int = 0, before_rest: str = " and ") -> str:
    """Returns the first names on one line, each cut to any `width`, with the number of the others."""
    encodable = (name.encode("utf-8", "replace").decode() for name in itertools.islice(names, most))
    shown = ", ".join(one_line(name, width) for name in encodable)
    if len(names) <= most:
        return shown
    return f"{shown}{before_rest}{len(names) - most:,} more"


def count(number: int, noun: str, plural: str = "") -> str:
    """Returns the number with its noun, as in "1 file" and "1,200 files"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def duration(seconds: float) -> str:
    """Returns a time as in "45s" and "2m05s"."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02d}s" if minutes else f"{rest}s"


def table(rows: list[tuple[str, ...]], indent: str = "") -> str:
    """Returns the rows as lines of text, with their columns aligned."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
