"""Reads a Markdown file with YAML frontmatter, as people write it."""

from __future__ import annotations

import codecs
import os
import re
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from beeteam.catalog.problems import Broken
from beeteam.catalog.spelling import folded
from beeteam.catalog.syntax.yaml_repair import mended
from beeteam.catalog.syntax.yamltree import TooBig, Tree

MAX_BYTES = 1_000_000

_OPENING = re.compile(r"\s*---[ \t]*$\n?", re.MULTILINE)
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class NotFrontmatter(Broken):
    """Plain Markdown, such as a README among the agent files."""


@dataclass(frozen=True)
class Document:
    """A Markdown file, as the fields of its frontmatter and the text below them."""

    path: Path
    fields: dict[str, Any]
    body: str
    tree: Tree | None = field(default=None, repr=False, compare=False)

    def line_of(self, *keys: str | int) -> int:
        """Returns the file's line of a nested key in any spelling, else that of its nearest parent."""
        return self.tree.line_of(keys) if self.tree else 1


def read(path: Path) -> Document:
    """Reads and parses the file. Raises Broken if it cannot be used."""
    return parse(path, read_bytes(path))


def read_bytes(path: Path) -> bytes:
    """Returns the content of a regular file of at most 1 MB. Raises Broken for any other."""
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise Broken.at(path, 1, "it is not a regular file.", "Replace it with one, or remove it.")
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})."
        raise Broken.at(path, 1, cause, "Make it a file that you can read.") from None
    if len(data) > MAX_BYTES:
        raise Broken.at(path, 1, "it is over 1 MB.", "Move the bulk to another file, and refer to that.")
    return data


def parse(path: Path, data: bytes) -> Document:
    """Splits a file's content into fields and body. Text that YAML rejects is mended and read once more."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Broken.at(path, 1, "it is UTF-16.", "Save it as UTF-8.")
    text = decoded(data)
    opening = _OPENING.match(text)
    if not opening:
        raise NotFrontmatter.at(path, 1, "there is no frontmatter.", "Start with fields between two lines of ---.")
    first_line = text.count("\n", 0, opening.end()) + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise Broken.at(path, max(first_line - 1, 1), "the frontmatter is never closed.", "End it with a line of ---.")
    source = text[opening.end() : closing.start()]
    try:
        tree = Tree(path, source, first_line)
    except TooBig:
        raise
    except Broken:
        tree = Tree(path, mended(path, source), first_line)
    if tree.value is not None and not isinstance(tree.value, dict):
        raise Broken.at(path, first_line, "the frontmatter has no fields.", 'Write each as "key: value".')
    return Document(path, tree.value or {}, text[closing.end() :].strip(), tree)


def decoded(data: bytes) -> str:
    """Returns the text with Unix line ends. Like the client, it forgives a byte that is not UTF-8."""
    return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))


def as_list(value: object) -> list[str]:
    """Returns the words of a list or of a comma string."""
    if value is None:
        return []
    if isinstance(value, str):
        value = value.split(",")
    items = value if isinstance(value, list) else [value]
    words = [_as_word(item) for item in items if item is not None]
    return [word for word in words if word]


def _as_word(item: object) -> str:
    if isinstance(item, bool):
        return str(item).lower()
    return str(item).strip()


def canonical(fields: Mapping[str, Any], known_names: Iterable[str]) -> dict[str, Any]:
    """Returns the fields with known keys under their proper names. A key's second spelling stays as written."""
    names = {folded(name): name for name in known_names}
    renamed: dict[str, Any] = {}
    for key, value in fields.items():
        name = names.get(folded(key), key)
        if name in fields or name in renamed:
            name = key
        renamed[name] = value
    return renamed
