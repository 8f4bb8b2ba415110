"""Loads YAML with PyYAML, and finds the line of a key.

On its own, PyYAML has no limits, lets a duplicate key win in silence, and reads `no` as false and `010` as 8.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Union

import yaml

from beeteam.catalog.problems import Broken
from beeteam.catalog.spelling import folded
from beeteam.text import one_line

Keys = tuple[Union[str, int], ...]
MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_CHARACTERS = 2_000_000

_TAG = "tag:yaml.org,2002:"
# Any other bare value is text. A number is one only if it prints as it was written, so `1.10` and `007` stay text.
_BARE = {
    "null": "(?i:~|null|)",
    "bool": "(?i:true|false)",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?(0|[1-9][0-9]{0,9})\.(0|[0-9]{0,3}[1-9])",
    "merge": "<<",
}
_TAGS = {_TAG + kind for kind in (*_BARE, "str", "seq", "map")}
_RESOLVERS = {None: [(_TAG + kind, re.compile(rf"(?:{pattern})\Z")) for kind, pattern in _BARE.items()]}
_LOADER: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {"yaml_implicit_resolvers": _RESOLVERS})


class TooBig(Broken):
    """Past a limit, so not worth repairing and reading again."""


class UnknownAlias(Broken):
    """Valid YAML so far, but for an alias with no anchor."""


class _PastLimit(yaml.MarkedYAMLError):
    """Nested too deeply, or with too many values."""


def compose(text: str) -> yaml.Node | None:
    """Returns the text's nodes, which know their lines. Raises yaml.YAMLError."""
    # Composing recurses, and in C it would crash on deep nesting. Parsing does not, and can stop early.
    depth = values = 0
    event: Any
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if isinstance(event, yaml.NodeEvent):
            values += 1
        if depth > MAX_DEPTH or values > 2 * MAX_VALUES:  # these values include the keys
            raise _PastLimit(problem_mark=event.start_mark)
    node: yaml.Node | None = yaml.compose(text, _LOADER)
    return node


def line_in(node: yaml.Node | None, keys: Keys) -> int | None:
    """Returns the line, from 0, of the deepest of these nested keys that is there, in any spelling."""
    line = None
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            start = node = node.value[key]
        elif isinstance(node, yaml.MappingNode):
            pairs = _pairs(node, str(key))
            if not pairs:
                break
            start, node = pairs[-1]
        else:
            break
        line = start.start_mark.line
    return line


def _pairs(node: yaml.MappingNode, key: str) -> list[tuple[Any, Any]]:
    exact = [pair for pair in node.value if pair[0].value == key]
    return exact or [pair for pair in node.value if folded(pair[0].value) == folded(key)]


class Tree:
    """The value of one YAML document, and its nodes. Raises Broken with the line in the file."""

    def __init__(self, path: Path, text: str, first_line: int = 1) -> None:
        self._path = path
        self._first_line = first_line
        self.value: Any = None
        try:
            self.node = compose(text)
            self._validate()
            if self.node:
                self.value = yaml.constructor.SafeConstructor().construct_document(self.node)
        except yaml.MarkedYAMLError as error:
            raise self._invalid(error) from None
        except yaml.reader.ReaderError as error:
            line = first_line + text.partition(chr(error.character))[0].count("\n")
            raise Broken.at(path, line, "there is a control character.", "Remove it.") from None
        except (ValueError, LookupError):
            raise Broken.at(path, first_line, "a value does not fit its !!tag.", "Remove the tag.") from None

    def line_of(self, keys: Keys) -> int:
        """Returns the file's line of the deepest of these keys that is there, or 1 if none is."""
        line = line_in(self.node, keys)
        return 1 if line is None else self._first_line + line

    def _validate(self) -> None:
        """Holds the document to the limits with its aliases expanded, and to plain keys and tags."""
        values = characters = 0
        waiting = [(self.node, 0)] if self.node else []
        while waiting:
            node, depth = waiting.pop()
            if depth <= 1:
                field = node  # a node that an alias stands for has the line of its anchor
            values += 1
            characters += len(node.value)
            if values > MAX_VALUES or characters > MAX_CHARACTERS or depth > MAX_DEPTH:
                raise self._too_big(self._line(field.start_mark))
            if node.tag not in _TAGS:
                cause = f"the tag {one_line(node.tag, 60)} is not known."
                raise Broken.at(self._path, self._line(node.start_mark), cause, "If it is text, quote it.")
            if isinstance(node, yaml.MappingNode):
                self._validate_keys([key for key, _ in node.value])
                characters += sum(len(key.value) for key, _ in node.value)
                waiting += [(value, depth + 1) for _, value in reversed(node.value)]
            elif isinstance(node, yaml.SequenceNode):
                waiting += [(item, depth + 1) for item in reversed(node.value)]

    def _validate_keys(self, keys: list[yaml.Node]) -> None:
        lines: dict[str, int] = {}
        for key in keys:
            line = self._line(key.start_mark)
            if not isinstance(key, yaml.ScalarNode):
                raise Broken.at(self._path, line, "a key is not plain text.", "Put the value in quotes.")
            if key.value in lines:
                raise duplicate(self._path, key.value, line, lines[key.value])
            lines[key.value] = line
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"  # `404:` names a field too

    def _invalid(self, error: yaml.MarkedYAMLError) -> Broken:
        # An open bracket or quote is noticed only lines later.
        opened = re.search("flow (sequence|mapping)|quoted|simple key", error.context or "")
        mark = error.context_mark if opened else error.problem_mark
        line = self._line(mark) if mark else self._first_line
        problem = one_line(error.problem or "", 200)
        if isinstance(error, _PastLimit) or "nesting depth" in problem:  # a newer libyaml has a limit of its own
            return self._too_big(line)
        if "undefined alias" in problem:
            return UnknownAlias.at(self._path, line, "an alias (*) is not defined above.", "If it is text, quote it.")
        remedy = 'Check the indentation, close each bracket and quote, and quote text that holds ": ".'
        return Broken.at(self._path, line, f"the frontmatter is not valid YAML ({problem}).", remedy)

    def _too_big(self, line: int) -> Broken:
        cause = f"the frontmatter is too large: over {MAX_VALUES:,} values, over 2 MB, or nested over {MAX_DEPTH} deep."
        return TooBig.at(self._path, line, cause, "Use fewer values, levels and aliases.")

    def _line(self, mark: Any) -> int:
        return self._first_line + int(mark.line)


def duplicate(path: Path, key: str, line: int, first: int) -> Broken:
    """Returns the error for a key on `line` that the line `first` has already."""
    cause = f'"{one_line(key, 60)}" is a duplicate of the key on line {first}.'
    return Broken.at(path, line, cause, "Keep the one that you mean.")
