"""Reads a recipe's file into its model, and words what is wrong with its fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Union

from pydantic import ValidationError

from beeteam.catalog.fields import json_fields, unknown_fields
from beeteam.catalog.models import Format, GateFile, RecipeFile, RepeatFile, StepFile, TeamFile, When
from beeteam.catalog.problems import MANUAL, MOST_ERRORS, Broken, Problem, field_path
from beeteam.catalog.sources import IN_OWN_FOLDER, Source
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.syntax import frontmatter, json_document
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.text import one_line

AnyDocument = Union[frontmatter.Document, json_document.JsonDocument]
_UNION_BRANCHES = ("int", "float", "str", "list[str]")


@dataclass(frozen=True)
class Recipe:
    """A recipe's file as it was read, before its roles are looked up."""

    source: Source
    document: AnyDocument | None
    file: RecipeFile | TeamFile | None  # None if it is broken
    problems: list[Problem]

    @property
    def slug(self) -> str:
        """Returns the name that the file's place gives it: that of its own folder, or else its stem."""
        path = self.source.path
        return path.parent.name if path.name.lower() in IN_OWN_FOLDER else path.stem

    @property
    def name(self) -> str:
        """Returns the name that the recipe gives itself, even in a broken file, or else its slug."""
        if self.file:
            return self.file.name
        written = self.document.fields.get("name") if self.document else None
        if isinstance(written, str) and written:
            return written
        return self.slug


def read_recipe(source: Source) -> Recipe:
    """Reads a Markdown recipe or a JSON team. A broken file gives a Recipe with problems and no `file`."""
    is_json = source.path.suffix.lower() == ".json"
    try:
        document: AnyDocument = json_document.read(source.path) if is_json else frontmatter.read(source.path)
    except Broken as broken:
        return Recipe(source, None, None, list(broken.problems))
    if isinstance(document, json_document.JsonDocument):
        fields, problems = json_fields.validated(document)
    else:
        fields = document.fields
        problems = _unknown_fields(document)
    if any(problem.error for problem in problems):
        return Recipe(source, document, None, problems)
    try:
        file = TeamFile.model_validate(fields) if is_json else RecipeFile.model_validate(fields)
    except ValidationError as invalid:
        errors = {_keys(error): error for error in invalid.errors()[:MOST_ERRORS]}
        problems += [_worded(document, keys, error) for keys, error in errors.items()]
        return Recipe(source, document, None, problems)
    return Recipe(source, document, file, problems)


def _unknown_fields(document: AnyDocument) -> list[Problem]:
    known = RecipeFile.names()
    unknown = {key: known for key in frontmatter.canonical(document.fields, known) if key not in known}
    if not unknown:
        return []
    line = document.line_of(next(iter(unknown)))
    return [Problem("schema", document.path, line, *unknown_fields.worded(unknown), error=False)]


def _keys(error: Mapping[str, Any]) -> Keys:
    return tuple(key for key in error["loc"] if key not in _UNION_BRANCHES)


def _model_at(keys: Keys) -> type[Format]:
    """Returns the model that an unknown field stands in."""
    if "when" in keys:
        return When
    if keys[2:3] == ("repeat",):
        return RepeatFile
    return StepFile if keys[0] == "steps" else GateFile


def _worded(document: AnyDocument, keys: Keys, error: Mapping[str, Any]) -> Problem:
    field = field_path(keys)
    remedy = MANUAL
    if error["type"] == "missing":
        cause = f'the field "{field}" is required.'
        remedy = f"Add it. {MANUAL}"
    elif error["type"] == "extra_forbidden":
        cause = f'the field "{field}" is unknown.'
        remedy = did_you_mean(str(keys[-1]), _model_at(keys[:-1]).names()) + MANUAL
    elif error["type"] == "value_error":
        cause = f"{field}: {error['ctx']['error']}"
        if not cause.endswith((".", "?")):
            cause += "."
    else:
        wanted = error["msg"].removeprefix("Input ")
        if error["type"] == "model_type":
            wanted = "should be a mapping"
        cause = f"{field}: {wanted}, not {one_line(repr(error['input']), 60)}."
    return Problem("schema", document.path, document.line_of(*keys), cause, remedy, error=True)
