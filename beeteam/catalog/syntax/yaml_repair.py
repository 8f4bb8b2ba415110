"""Quotes the top-level text that people leave bare and YAML rejects. Every line keeps its number.

Lists and mappings are never guessed at: what is broken there stays broken, and is reported.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax.yamltree import TooBig, Tree, UnknownAlias

MAX_LINES = 5_000

_KEY = re.compile(r"([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]+|$)")
_PROSE = re.compile(r"(description|when[_-]?to[_-]?use|title)[ \t]*:", re.IGNORECASE)
_DIALOGUE = re.compile(r"(context|user|assistant|examples?|commentary)[ \t]*:", re.IGNORECASE)
_EXAMPLE = re.compile(r"<example>(?:(?!<example>).)*?</example>", re.DOTALL)
_FIELDS = (
    "name|tools|disallowed[_-]?tools|model|skills|permission(?:[_-]?mode)?|reviewer|subagents|roles|lead|steps|gates|"
    "topology|on[_-]?demand|plan[_-]?approval|read[_-]?only|workspace|repos|mode|size"
)
# Also a field that slipped: indented, or without its colon. Taken for prose, a limit on tools would vanish.
_FIELD = re.compile(rf"[ \t-]*(?i:{_FIELDS})[ \t]*[:=]|(?:{_FIELDS})\b")


def mended(path: Path, text: str) -> str:
    """Returns the frontmatter with spaces for leading tabs, and with quotes around text that YAML rejects."""
    if text.count("\n") > MAX_LINES:
        return text
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)
    return "\n".join(_quoted(path, entry) for entry in _entries(text))


def _entries(text: str) -> Iterator[list[str]]:
    """Yields the lines of each top-level key. Those of an example belong to the prose above them."""
    entry: list[str] = []
    for line, outside in zip(text.split("\n"), _without_examples(text)):
        if entry and _KEY.match(line):
            continues_prose = _PROSE.match(entry[0]) and (_DIALOGUE.match(line) or not outside)
            if not continues_prose:
                yield entry
                entry = []
        entry.append(line)
    yield entry


def _without_examples(text: str) -> list[str]:
    return _EXAMPLE.sub(lambda example: "\n" * example[0].count("\n"), text).split("\n")


def _quoted(path: Path, entry: list[str]) -> str:
    """Returns one key's lines with the value in quotes, or as they are if they need no quotes or are not text."""
    text = "\n".join(entry)
    key = _KEY.match(entry[0])
    if not key or _is_one_field(path, text):
        return text
    first = entry[0][key.end() :].strip()
    rest = [line.strip() for line in entry[1:] if not line.startswith("#")]
    if _PROSE.match(text):
        if any(_FIELD.match(line) for line in _without_examples(text)[1:]):
            return text
        if re.fullmatch("[|>][+-]?", first):  # This only opens a block of text.
            first = ""
        value = "\n".join([first, *rest]).strip()
    else:
        value = re.split(r"\s#", first)[0].strip()
        structured = _FIELD.match(text) and value.startswith(("[", "{", '"', "'", "- ", "&", "!"))
        if structured or any(line and line[0] != "#" for line in rest):
            return text
    return f"{key[1]}: {json.dumps(value, ensure_ascii=False)}" + "\n" * (len(entry) - 1)


def _is_one_field(path: Path, text: str) -> bool:
    try:
        return len(Tree(path, text).value) == 1
    except TooBig:
        raise
    except UnknownAlias:
        return not _PROSE.match(text)  # its anchor may be under another key
    except Broken:
        return False
