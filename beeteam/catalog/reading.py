"""Reads a recipe's file into its model, and words what is wrong with its fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Union

from pydantic import ValidationError

from beeteam.catalog import frontmatter, json_document
from beeteam.catalog.models import Format, GateFile, MemberFile, RecipeFile, RepeatFile, StepFile, TeamFile, When
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.sources import Source
from beeteam.catalog.spelling import did_you_mean
from beeteam.text import one_line

AnyDocument = Union[frontmatter.Document, json_document.JsonDocument]
Keys = tuple[Union[str, int], ...]
_MANUAL = "See docs/recipes.md."
_UNION_BRANCHES = ("int", "float", "str", "list[str]")


@dataclass(frozen=True)
class Recipe:
    source: Source
    document: AnyDocument | None
    file: RecipeFile | TeamFile | None  # None if it is broken
    problems: list[Problem]

    @property
    def slug(self) -> str:
        path = self.source.path
        return path.parent.name if path.name.lower() == "team.md" else path.stem

    @property
    def name(self) -> str:
        given = self.document.fields.get("name") if self.document else None
        return self.file.name if self.file else given if isinstance(given, str) and given else self.slug


def read_recipe(source: Source) -> Recipe:
    is_json = source.path.suffix.lower() == ".json"
    try:
        document: AnyDocument = json_document.read(source.path) if is_json else frontmatter.read(source.path)
    except Broken as broken:
        return Recipe(source, None, None, list(broken.problems))
    problems = [] if is_json else _unknown_fields(document)
    try:
        file = TeamFile.model_validate(document.fields) if is_json else RecipeFile.model_validate(document.fields)
    except ValidationError as invalid:
        errors = {_keys(error): error for error in invalid.errors()}
        problems += [_worded(document, keys, error) for keys, error in errors.items()]
        return Recipe(source, document, None, problems)
    return Recipe(source, document, file, problems)


def _unknown_fields(document: AnyDocument) -> list[Problem]:
    known = RecipeFile.names()
    return [
        Problem(
            "schema",
            document.path,
            document.line_of(key),
            f'the field "{key}" is unknown, and ignored.',
            did_you_mean(key, known) + _MANUAL,
            False,
        )
        for key in frontmatter.canonical({str(key): value for key, value in document.fields.items()}, known)
        if key not in known
    ]


def _keys(error: Mapping[str, Any]) -> Keys:
    return tuple(key for key in error["loc"] if key not in _UNION_BRANCHES)


def _model_at(keys: Keys) -> type[Format]:
    """The model that an unknown field stands in."""
    if "when" in keys:
        return When
    if keys[2:3] == ("repeat",):
        return RepeatFile
    models: dict[object, type[Format]] = {"steps": StepFile, "gates": GateFile, "members": MemberFile}
    return models[keys[0]] if keys else TeamFile


def _worded(document: AnyDocument, keys: Keys, error: Mapping[str, Any]) -> Problem:
    field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
    remedy = _MANUAL
    if error["type"] == "missing":
        cause, remedy = f'the field "{field}" is required.', f"Add it. {_MANUAL}"
    elif error["type"] == "extra_forbidden":
        cause = f'the field "{field}" is unknown.'
        remedy = (did_you_mean(str(keys[-1]), _model_at(keys[:-1]).names()) or "Remove it. ") + _MANUAL
    elif error["type"] == "value_error":
        reason = str(error["ctx"]["error"])
        cause = f"{field}: {reason}{'' if reason.endswith(('.', '?')) else '.'}"
    else:
        wanted = "should be a mapping" if error["type"] == "model_type" else error["msg"].removeprefix("Input ")
        cause = f"{field}: {wanted}, not {one_line(repr(error['input']), 60)}."
    return Problem("schema", document.path, document.line_of(*keys), cause, remedy, True)
