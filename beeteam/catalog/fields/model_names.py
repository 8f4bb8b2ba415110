"""Reads the name of a model, as a role, a JSON team or the config gives it."""

from __future__ import annotations

import dataclasses
import re

from beeteam.catalog.spelling import did_you_mean
from beeteam.run.role import Role
from beeteam.text import one_line

FAMILIES = ("opus", "sonnet", "haiku", "fable")
EFFORTS = ("low", "medium", "high", "xhigh", "max")
# Cloud providers put their own prefix before an id: us.anthropic.claude-…
_FULL_ID = re.compile(r"(?:[\w.:/-]*[./])?claude-[\w.:@\[\]-]+|arn:aws[\w.:/-]+")


def with_model(role: Role, given: str) -> Role | None:
    """The role with that model, or None if the text names no model."""
    word = given.strip().lower()
    if word in ("", "inherit", *FAMILIES):
        return dataclasses.replace(role, model=word if word in FAMILIES else "", model_id="")
    if word.removesuffix("[1m]") not in FAMILIES and not (len(word) < 300 and _FULL_ID.fullmatch(word)):
        return None
    family = next((part for part in re.findall("[a-z]+", word) if part in FAMILIES), "")
    return dataclasses.replace(role, model=family, model_id=given.strip())


def unknown_model(given: str) -> tuple[str, str]:
    """The cause and the remedy of a warning."""
    remedy = f"{did_you_mean(given, FAMILIES)}Use {', '.join(FAMILIES)}, inherit or a full id."
    return f'the model "{one_line(given, 60)}" is not known, and is ignored.', remedy
