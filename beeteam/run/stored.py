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
_NUMBER = (int, float)
_LIST = (list, tuple)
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
    """Returns the value as JSON data."""
    if type(value) in _LAYOUTS:
        fields, _ = _LAYOUTS[type(value)]
        return {name: dump(getattr(value, field)) for name, field in fields.items()}
    if isinstance(value, dict):
        return {key: dump(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [dump(item) for item in value]
    return value


def load(kind: type[T], data: dict[str, Any]) -> T:
    """Returns the value that the data stands for. A field that is not stored takes its default, so older data opens."""
    fields, nested = _LAYOUTS[kind]
    arguments = {}
    for name, value in data.items():
        if name not in fields:
            continue
        if not isinstance(value, _shape(cast(type, kind), name)):
            raise TypeError(f"{name} of {kind.__name__} cannot be a {type(value).__name__}")
        if name in nested and value is not None:
            value = nested[name](value)
        arguments[fields[name]] = value
    return kind(**arguments)


@functools.cache
def _shape(kind: type, name: str) -> Any:
    """Returns the Python types that a stored field may have in JSON, as far as the start of its annotation tells."""
    fields, nested = _LAYOUTS[kind]
    annotations = ChainMap(*(getattr(base, "__annotations__", {}) for base in kind.__mro__))
    annotation = annotations[fields[name]]
    written = str(getattr(annotation, "__forward_arg__", annotation))
    if "|" in written:
        return object
    return _SHAPES.get(written.partition("[")[0], dict if name in nested else object)


def one(kind: type) -> Loader:
    """Returns the loader of a field that holds one stored value."""
    return lambda data: load(kind, data)


def list_of(kind: type) -> Loader:
    """Returns the loader of a field that holds a list of stored values."""
    return lambda items: [load(kind, data) for data in items]


def by_name(kind: type) -> Loader:
    """Returns the loader of a field that holds stored values by their names."""
    return lambda items: {name: load(kind, data) for name, data in items.items()}
