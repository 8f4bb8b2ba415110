"""The names under which values are stored, so that a rename in Python changes nothing on disk or in public JSON."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

T = TypeVar("T")
Loader = Callable[[Any], Any]
# For each class: its fields' names by stored name, and the loaders of the fields that hold other stored classes.
_LAYOUTS: dict[type, tuple[dict[str, str], dict[str, Loader]]] = {}
_NUMBER, _LIST = (int, float), (list, tuple)
_SHAPES = {"str": str, "int": _NUMBER, "float": _NUMBER, "bool": int, "list": _LIST, "Sequence": _LIST, "dict": dict}


def stored(names: str, **nested: Loader) -> Callable[[type[T]], type[T]]:
    """Gives the fields of a dataclass or a named tuple their stored names, in the order of the fields."""

    def register(kind: type[T]) -> type[T]:
        fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else vars(kind)["_fields"]
        if len(fields) != len(names.split()):
            raise TypeError(f"{kind.__name__} needs one stored name for each of its fields: {', '.join(fields)}")
        _LAYOUTS[kind] = dict(zip(names.split(), fields)), nested
        return kind

    return register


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
    annotation = kind.__annotations__[fields[name]]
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
