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


class UnknownModel(Exception):
    """The text names no model. `cause` and `remedy` word the warning about it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cause = f'the model "{one_line(name, 60)}" is not known, and is ignored.'
        self.remedy = f"{did_you_mean(name, FAMILIES)}Use {', '.join(FAMILIES)}, inherit or a full id."


def with_model(role: Role, name: str) -> Role:
    """Returns the role with the model of that name. Raises UnknownModel if there is none."""
    word = name.strip().lower()
    if word in ("", "inherit"):
        return dataclasses.replace(role, model="", model_id="")
    if word in FAMILIES:
        return dataclasses.replace(role, model=word, model_id="")
    is_full_id = len(word) < 300 and _FULL_ID.fullmatch(word)
    if not is_full_id and word.removesuffix("[1m]") not in FAMILIES:
        raise UnknownModel(name)
    family = next((part for part in re.findall("[a-z]+", word) if part in FAMILIES), "")
    return dataclasses.replace(role, model=family, model_id=name.strip())
