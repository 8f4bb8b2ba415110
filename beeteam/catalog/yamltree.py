"""Builds values from YAML's events, with the line of each.

PyYAML's own loader has no limits, lets a duplicate key win in silence, and reads `no` as false and `010` as 8.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Union

import yaml

from beeteam.catalog.problems import Broken
from beeteam.text import one_line

Keys = tuple[Union[str, int], ...]
MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_CHARACTERS = 2_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")
_TAG = "tag:yaml.org,2002:"
_TAGS = {None, *(_TAG + kind for kind in ("str", "int", "float", "bool", "null", "seq", "map"))}


class TooBig(Broken):
    """Past a limit, so not worth a second reading."""


class UnknownAlias(Broken):
    """Valid YAML so far, but for an alias with no anchor."""


class Tree:
    def __init__(self, path: Path, text: str, first_line: int = 1) -> None:
        self.value: Any = None
        self.lines: dict[Keys, int] = {}
        self._path, self._first_line = path, first_line
        self._values = self._characters = self._deepest = 0
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._events = yaml.parse(text, _LOADER)
        try:
            for number, start in enumerate(e for e in self._events if isinstance(e, yaml.DocumentStartEvent)):
                if number:
                    raise self._broken(start, "a second YAML document starts here.", "Remove the line.")
                self.value = self._build(next(self._events), ())
        except yaml.MarkedYAMLError as error:
            raise self._invalid(error) from None
        except yaml.reader.ReaderError as error:
            line = first_line + text.partition(chr(error.character))[0].count("\n")
            raise Broken.at(path, line, "there is a control character.", "Remove it.") from None

    def _build(self, event: Any, keys: Keys) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"the alias *{one_line(str(event.anchor), 60)} is not defined above."
                raise UnknownAlias.at(self._path, self._line(event.start_mark), cause, "If it is text, quote it.")
            value, values, characters, depth = self._anchors[event.anchor]
            self._count(event, values, characters, len(keys) + depth)
            return value
        if event.tag not in _TAGS:
            raise self._broken(event, f"the tag {one_line(event.tag, 60)} is not known.", "If it is text, quote it.")
        values, characters, deepest, self._deepest = self._values, self._characters, self._deepest, 0
        self._count(event, 1, len(getattr(event, "value", "")), len(keys))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag == _TAG + "str" else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(keys)
        else:
            value = self._mapping(keys)
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - len(keys))
            self._anchors[event.anchor] = (value, *size)
        self._deepest = max(deepest, self._deepest)
        return value

    def _list(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            place = (*keys, len(items))
            self.lines[place] = self._line(event.start_mark)
            items.append(self._build(event, place))
        return items

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        found: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._broken(event, "a key is not plain text.", "Put the value in quotes.")
            place = (*keys, event.value)
            if event.value in found:
                raise duplicate(self._path, event.value, self._line(event.start_mark), self.lines[place])
            self._count(event, 0, len(event.value), len(keys))
            self.lines[place] = self._line(event.start_mark)
            found[event.value] = self._build(next(self._events), place)
        merged = found.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise Broken.at(self._path, self.lines[(*keys, "<<")], "<< is given no mapping.", "Name one's alias.")
            found.update({key: value for key, value in other.items() if key not in found})
        return found

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._too_deep(event.start_mark)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            cause = f"the frontmatter is too large: over {MAX_VALUES:,} values or 2 MB with its aliases expanded."
            raise TooBig.at(self._path, self._line(event.start_mark), cause, "Use fewer values and aliases.")

    def _too_deep(self, mark: Any) -> Broken:
        return TooBig.at(self._path, self._line(mark), f"values are nested over {MAX_DEPTH} deep.", "Flatten them.")

    def _invalid(self, error: yaml.MarkedYAMLError) -> Broken:
        # Newer builds of libyaml have a limit of their own, and reach it while they look ahead.
        if "nesting depth" in (error.problem or ""):
            return self._too_deep(error.problem_mark)
        # An open bracket or quote is noticed only lines later.
        opened = re.search("flow (sequence|mapping)|quoted|simple key", error.context or "")
        mark = error.context_mark if opened else error.problem_mark
        cause = f"the frontmatter is not valid YAML ({error.problem})."
        remedy = 'Check the indentation, close each bracket and quote, and quote text that holds ": ".'
        return Broken.at(self._path, self._line(mark) if mark else self._first_line, cause, remedy)

    def _broken(self, event: Any, cause: str, remedy: str) -> Broken:
        return Broken.at(self._path, self._line(event.start_mark), cause, remedy)

    def _line(self, mark: Any) -> int:
        return self._first_line + int(mark.line)


def duplicate(path: Path, key: str, line: int, first: int) -> Broken:
    return Broken.at(path, line, f'"{one_line(key, 60)}" is a duplicate of the key on line {first}.', "Remove one.")


def _plain(text: str) -> Any:
    """A number is one only if it prints as it was written, so `1.10` and `007` stay text."""
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text else text
    return _WORDS.get(text.lower(), text)
