"""Reads the findings of the client's own `/code-review`, which prints them as a JSON array."""

from __future__ import annotations

import re

from pydantic import BaseModel, TypeAdapter, ValidationError

from beeteam.errors import Refusal
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.text import one_line

_ARRAY = re.compile(r"^\[.*\][ \t\r]*$", re.M | re.S)


class _Remark(BaseModel):
    file: str
    line: int = 0
    summary: str
    severity: str = "important"


def read(printed: str) -> list[Finding]:
    """Returns the findings in what /code-review printed. Raises Refusal if there is no array of them."""
    array = _ARRAY.search(printed)
    try:
        remarks: list[_Remark] = TypeAdapter(list[_Remark]).validate_json(array[0] if array else "")
        return [
            Finding(
                title=remark.summary,
                severity="high" if remark.severity == "important" else "low",
                evidence=[Evidence(path=remark.file.removeprefix("./"), line=remark.line)],
            )
            for remark in remarks
        ]
    except ValidationError:
        raise Refusal(f"No report: /code-review printed no JSON array of findings: {one_line(printed, 300)}") from None
