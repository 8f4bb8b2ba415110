"""The shape of a handoff."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Optional

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from beeteam.evidence.block import Malformed, read_block
from beeteam.run.recipe import REQUIRED_RETURNS
from beeteam.text import one_line

MAX_FINDINGS = 200
SEVERITIES = ("critical", "high", "medium", "low")


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _first_line(value: object) -> object:
    span = re.fullmatch(r"(\d{1,9})\s*[-–]\s*\d+", value) if isinstance(value, str) else None
    return span[1] if span else value


Word = BeforeValidator(_word)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Evidence(Part):
    """A citation (path, line, quote) or an observation (command or tool, output)."""

    path: Optional[str] = None
    line: Annotated[int, BeforeValidator(_first_line), Field(ge=0, lt=10**9)] = 0
    quote: str = ""
    rev: Optional[str] = None
    command: Optional[str] = None
    tool: Optional[str] = None
    output: str = ""
    # The checks overwrite these two, whatever an author puts there.
    end: int = 0
    problem: str = ""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Evidence:
        if sum(value is not None for value in (self.path, self.command, self.tool)) != 1:
            raise ValueError("give path, line and quote; or command and output; or tool and output")
        return self

    @property
    def where(self) -> str:
        if self.path is None:
            return self.command or self.tool or ""
        lines = f"{self.line}-{self.end}" if self.end > self.line else str(self.line)
        return f"{self.path}:{lines}" + (f" at {self.rev}" if self.rev else "")


class Check(Part):
    """A command that exits non-zero and prints `expect` while a fault exists. `files` belong to it."""

    command: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    files: list[Text] = []
    expect: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class Finding(Part):
    title: Text
    severity: Annotated[Literal["critical", "high", "medium", "low"], Word]
    category: Annotated[str, Word] = "bug"
    detail: str = ""
    fix: str = ""
    evidence: list[Evidence] = []
    check: Optional[Check] = None
    # The engine overwrites these two, whatever an author puts there.
    id: str = ""
    standing: str = "quoted"  # or proved, older or refuted, once its check has run

    @property
    def citations(self) -> list[Evidence]:
        return [item for item in self.evidence if item.path is not None]

    @property
    def where(self) -> str:
        return (self.citations or self.evidence)[0].where

    @property
    def rank(self) -> int:
        return SEVERITIES.index(self.severity)

    @property
    def must_fix(self) -> bool:
        return self.severity in ("critical", "high")


class Assignment(Part):
    id: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]
    role: str = ""
    task: Text
    owns: list[Text] = []
    after: list[str] = []


class Moment(Part):
    time: Text
    event: Text
    source: str = ""


class Hypothesis(Part):
    claim: Text
    outcome: Annotated[Literal["survived", "refuted", "open"], Word]
    reason: str = ""


class Message(Part):
    to: Text
    text: Text


class Tests(Part):
    command: Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)] = ""


class Handoff(Part):
    status: Annotated[Literal["done", "blocked"], Word]
    summary: Text
    root_cause: str = ""
    repro: str = ""
    flags: list[Annotated[str, Word]] = []
    verdict: Annotated[Optional[Literal["fixes_required", "no_fixes_needed"]], Word] = None
    findings: list[Finding] = []
    assignments: list[Assignment] = []
    document: str = ""
    timeline: list[Moment] = []
    hypotheses: list[Hypothesis] = []
    messages: list[Message] = []
    not_covered: list[str] = []
    plan: str = ""
    approved: Optional[bool] = None
    tests: Optional[Tests] = None
    check: Optional[Check] = None
    dispute: str = ""  # why a frozen test is wrong


def parse(reply: str, needs: Sequence[str], flags: Sequence[str]) -> Handoff:
    """Raises Malformed, with each field that is wrong and why."""
    block = read_block(reply)
    findings = block.get("findings")
    if isinstance(findings, list) and len(findings) > MAX_FINDINGS:
        raise Malformed(f"findings: there are {len(findings):,}, and the limit is {MAX_FINDINGS}. Keep the gravest.")
    try:
        handoff = Handoff.model_validate(block)
    except ValidationError as error:
        raise Malformed("\n".join(_explain(problem) for problem in error.errors()[:20])) from None
    problems = [
        f'flags: "{one_line(flag, 40)}" is not one of {", ".join(flags)}' for flag in handoff.flags if flag not in flags
    ][:20]
    if handoff.status == "done":
        problems += [
            f"{name}: this step must give it" for name in needs if name in REQUIRED_RETURNS and _lacks(handoff, name)
        ]
    if problems:
        raise Malformed("\n".join(problems))
    return handoff


def _lacks(handoff: Handoff, name: str) -> bool:
    value = getattr(handoff, name)
    return name not in handoff.model_fields_set or (isinstance(value, str) and not value.strip())


def _explain(problem: Any) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    given = "" if isinstance(problem["input"], (dict, list)) else f" (got {one_line(repr(problem['input']), 60)})"
    return f"{field}: {problem['msg'].removeprefix('Value error, ')}{given}"
