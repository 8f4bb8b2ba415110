"""Turns values into JSON data and back, so that a rename in Python need not change what is on disk."""

from __future__ import annotations

import dataclasses
import functools
from collections import ChainMap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

T = TypeVar("T")
Loader = Callable[[Any], Any]
# For each class: its fields' names by stored name, and the loaders of the fields that hold other stored classes.
_LAYOUTS: dict[type, tuple[dict[str, str], dict[str, Loader]]] = {}
_NUMBER, _LIST = (int, float), (list, tuple)
_SHAPES = {"str": str, "int": _NUMBER, "float": _NUMBER, "bool": int, "list": _LIST, "Sequence": _LIST, "dict": dict}


def stored(*, renamed: Mapping[str, str] = {}, **nested: Loader) -> Callable[[type[T]], type[T]]:
    """Lets a dataclass or a named tuple be stored, with each field under its own name.

    `renamed` gives the stored name of each field that has another name in Python. Any other keyword gives the loader
    of a field that holds stored classes. tests/run/stored_names.txt pins every stored name.
    """

    def register(kind: type[T]) -> type[T]:
        fields = _fields(kind)
        unknown = {*renamed, *nested} - set(fields)
        if unknown:
            raise TypeError(f"{kind.__name__} has no field {', '.join(sorted(unknown))}")
        loaders = {renamed.get(field, field): loader for field, loader in nested.items()}
        _LAYOUTS[kind] = {renamed.get(field, field): field for field in fields}, loaders
        return kind

    return register


def _fields(kind: type) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(vars(kind)["_fields"])


def dump(value: object) -> Any:
    """The value as JSON data."""
    if type(value) in _LAYOUTS:
        return {name: dump(getattr(value, field)) for name, field in _LAYOUTS[type(value)][0].items()}
    if isinstance(value, dict):
        return {key: dump(item) for key, item in value.items()}
    return [dump(item) for item in value] if isinstance(value, (list, tuple)) else value


def load(kind: type[T], data: dict[str, Any]) -> T:
    """A field that is not stored takes its default, which is how data of an earlier release opens."""
    fields, nested = _LAYOUTS[kind]
    given = {name: value for name, value in data.items() if name in fields}
    for name, value in given.items():
        if not isinstance(value, _shape(cast(type, kind), name)):
            raise TypeError(f"{name} of {kind.__name__} cannot be a {type(value).__name__}")
    return kind(**{fields[n]: nested[n](v) if n in nested and v is not None else v for n, v in given.items()})


@functools.cache
def _shape(kind: type, name: str) -> Any:
    """The Python types that a stored field may have in JSON, as far as the start of its annotation tells."""
    fields, nested = _LAYOUTS[kind]
    annotations = ChainMap(*(getattr(one, "__annotations__", {}) for one in kind.__mro__))
    annotation = annotations[fields[name]]
    written = str(getattr(annotation, "__forward_arg__", annotation))
    if "|" in written:
        return object
    return _SHAPES.get(written.partition("[")[0], dict if name in nested else object)


def one(kind: type) -> Loader:
    return lambda data: load(kind, data)


def list_of(kind: type) -> Loader:
    return lambda items: [load(kind, data) for data in items]


def by_name(kind: type) -> Loader:
    return lambda items: {name: load(kind, data) for name, data in items.items()}
