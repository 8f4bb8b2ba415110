"""A step's handoff as a JSON schema, kept small since a worker is sent it with every request."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from beeteam.evidence.handoff import ENGINE_OWNED, Handoff

_KEPT = ("type", "enum", "required")


def handoff_schema(fields: Iterable[str], flags: Sequence[str] = (), *, extras: Collection[str] = ()) -> dict[str, Any]:
    """Returns the schema of `status`, `summary` and those fields. `extras` names the optional fields of a finding.

    Only the first two are required, since a blocked worker owes no more. `handoff.validate` asks for the rest.
    """
    whole = Handoff.model_json_schema()
    for part in ("Finding", "Evidence"):
        for name in (*ENGINE_OWNED, *({"check", "suggestion", "other_bug"} - set(extras))):
            whole["$defs"][part]["properties"].pop(name, None)
    wanted = {"status", "summary", *fields}
    if "check" in wanted:
        wanted.add("reproduced")
    whole["properties"] = {name: shape for name, shape in whole["properties"].items() if name in wanted}
    schema = _compact(whole, whole["$defs"])
    if flags:
        schema["properties"]["flags"] = {"type": "array", "items": {"enum": list(flags)}}
    return schema


def _compact(shape: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Returns the shape with its references filled in, and without titles, defaults, limits or null."""
    if "anyOf" in shape:
        return _compact(shape["anyOf"][0], definitions)
    if "$ref" in shape:
        return _compact(definitions[shape["$ref"].rpartition("/")[2]], definitions)
    compact = {key: shape[key] for key in _KEPT if key in shape}
    if "items" in shape:
        compact["items"] = _compact(shape["items"], definitions)
    if "properties" in shape:
        compact["properties"] = {name: _compact(field, definitions) for name, field in shape["properties"].items()}
    return compact
