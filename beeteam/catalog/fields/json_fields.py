"""Tidies a JSON team's fields as people write them, and validates them against the published schema."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

from beeteam.catalog.fields import unknown_fields
from beeteam.catalog.models import AGENT_TYPES, MemberFile, TeamFile
from beeteam.catalog.problems import MANUAL, MOST_ERRORS, Problem, field_path
from beeteam.catalog.sources import PLUGIN_ROOT
from beeteam.catalog.spelling import folded, not_one_of
from beeteam.catalog.syntax.frontmatter import canonical
from beeteam.catalog.syntax.json_document import JsonDocument
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.text import one_line

_IN_ANY_CASE = ("topology", "agentType", "effort")


def validated(document: JsonDocument) -> tuple[dict[str, Any], list[Problem]]:
    """Returns the known fields under their proper names, and what is wrong with the file."""
    unknown: list[Keys] = []
    team = _tidied(document.fields, TeamFile.names(), (), unknown)
    if isinstance(team.get("members"), list):
        members = team["members"] = list(team["members"])
        for index, member in enumerate(members):
            if isinstance(member, dict):
                members[index] = _member(member, ("members", index), unknown)
    errors = (_worded(document, error) for error in _validator().iter_errors(team))
    return team, list(islice(chain(errors, _of_unknown(document, team, unknown)), MOST_ERRORS))


@cache
def _validator() -> Any:
    import jsonschema  # slow to load, and most projects have no JSON team

    return jsonschema.Draft202012Validator(json.loads((PLUGIN_ROOT / "schemas/team.schema.json").read_bytes()))


def _tidied(written: dict[str, Any], known: list[str], at: Keys, unknown: list[Keys]) -> dict[str, Any]:
    """Drops nulls and unknown fields, and adds the places of the latter to `unknown`."""
    fields = canonical(written, known)
    unknown += [(*at, key) for key in fields if key not in known]
    tidied = {key: value for key, value in fields.items() if key in known and value is not None}
    for key in _IN_ANY_CASE:
        if isinstance(tidied.get(key), str):
            tidied[key] = tidied[key].strip().lower()
    return tidied


def _member(written: dict[str, Any], at: Keys, unknown: list[Keys]) -> dict[str, Any]:
    if "tools" not in map(folded, written):
        written = {"tools" if folded(key) == "allowedtools" else key: value for key, value in written.items()}
    member = _tidied(written, MemberFile.names(), at, unknown)
    # Some teams give the member's type under role, and others describe the member there.
    kind = str(member.pop("role", "")).strip().lower()
    if kind in AGENT_TYPES:
        member.setdefault("agentType", kind)
    elif kind:
        unknown.append((*at, "role"))
    return member


def _of_unknown(document: JsonDocument, team: dict[str, Any], places: list[Keys]) -> Iterator[Problem]:
    """Yields an error for each misspelt limit, which would give a member more tools, and one warning for the rest."""
    ignored: dict[str, Keys] = {}
    for keys in places:
        field = str(keys[-1])
        limit = _limit_meant(field) if _is_in_member(keys) else ""
        if limit and limit not in team["members"][keys[1]]:
            cause = f'the field "{field_path(keys)}" is unknown, so it would not limit the member\'s tools.'
            remedy = f'Did you mean "{limit}"?'
            yield Problem("schema", document.path, document.line_of(*keys), cause, remedy, error=True)
        else:
            ignored.setdefault(field, keys)
    if ignored:
        cause, remedy = unknown_fields.worded({field: _names_at(keys) for field, keys in ignored.items()})
        first_keys = next(iter(ignored.values()))
        yield Problem("schema", document.path, document.line_of(*first_keys), cause, remedy, error=False)


def _is_in_member(keys: Keys) -> bool:
    return len(keys) > 1


def _names_at(keys: Keys) -> list[str]:
    """Returns the known fields that could stand in the place of an unknown one."""
    if _is_in_member(keys):
        return [name for name in MemberFile.names() if name != "role"]
    return TeamFile.names()


@cache
def _limit_meant(field: str) -> str:
    return unknown_fields.meant(field, ("tools", "disallowedTools"))


def _worded(document: JsonDocument, error: Any) -> Problem:
    keys: Keys = tuple(error.absolute_path)
    value = one_line(json.dumps(error.instance, ensure_ascii=False), 60)
    if error.validator == "required":
        missing = next(name for name in error.validator_value if repr(name) in error.message)
        cause = f'the field "{field_path((*keys, missing))}" is required.'
    elif error.validator == "anyOf":
        cause = f"{field_path(keys)}: a member needs an agentId or a name."
    elif error.validator == "enum":
        cause = f"{field_path(keys)}: {not_one_of(str(error.instance), error.validator_value)}"
    elif error.validator == "type":
        kinds = error.validator_value
        if not isinstance(kinds, str):
            kinds = " or ".join(kinds)
        cause = f"{field_path(keys)}: should be {kinds}, not {value}."
    else:
        cause = f"{field_path(keys)}: {one_line(error.message, 200)}."
    return Problem("schema", document.path, document.line_of(*keys), cause, MANUAL, error=True)
