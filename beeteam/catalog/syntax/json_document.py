"""Reads a JSON team's file, and finds the line of a field in it."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax import yamltree
from beeteam.catalog.syntax.frontmatter import read_bytes


@dataclass(frozen=True)
class JsonDocument:
    """A JSON team's file, with the same fields and `line_of` as a Markdown document."""

    path: Path
    fields: dict[str, Any]
    text: str
    body: str = ""

    @cached_property
    def _tree(self) -> yaml.Node | None:
        # json keeps no positions. JSON without tabs is YAML, whose parser does.
        try:
            return yamltree.compose(self.text.replace("\t", " "))
        except yaml.YAMLError:
            return None

    def line_of(self, *keys: str | int) -> int:
        """Returns the line of the deepest of these keys that the file has."""
        return (yamltree.line_in(self._tree, keys) or 0) + 1


def read(path: Path) -> JsonDocument:
    """Reads the file as one JSON object. Raises Broken if it is anything else, or repeats a key."""

    def broken(cause: str, remedy: str, line: int = 1) -> Broken:
        return Broken.at(path, line, cause, remedy)

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, times in Counter(key for key, _ in pairs).items():
            if times > 1:
                raise broken(f'"{key}" is given twice in one object.', "Keep the one that you mean.")
        return dict(pairs)

    data = read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data))
        fields = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise broken(f"this is not JSON: {error.msg}.", "JSON has no comments or last commas.", error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise broken(f"the file cannot be read: {error}.", "Save it as JSON in UTF-8.") from None
    if not isinstance(fields, dict):
        raise broken("a team is one JSON object.", 'Write {"name": …, "members": […]}.')
    return JsonDocument(path, fields, text)
