"""The shape of a handoff."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Optional

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from beeteam.evidence.block import Malformed, read_block
from beeteam.run.checks import Check
from beeteam.run.recipe import REQUIRED_RETURNS
from beeteam.text import one_line

MAX_FINDINGS = 200
_LONGEST_COMMAND = 4000
_LONGEST_EXPECT = 2000
SEVERITIES = ("critical", "high", "medium", "low")
STANDINGS = ("proved", "quoted", "older", "refuted")  # in the order of a report
# Fields of a finding and of its evidence that only the engine fills. What an author puts there is ignored.
ENGINE_OWNED = ("id", "standing", "status", "deferred", "absorbed", "end", "problem")
_FILLER = {"the", "and", "for", "not", "with", "from", "that", "when", "are", "has", "can", "into"}


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _first_line(value: object) -> object:
    if not isinstance(value, str):
        return value
    span = re.fullmatch(r"L?(\d{1,9})(?:\s*[-–]\s*L?\d+)?", value)
    return span[1] if span else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Word = BeforeValidator(_word)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
Severity = Literal["critical", "high", "medium", "low"]


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class Evidence(Part):
    """A citation (path, line, quote) or an observation (command or tool, output)."""

    path: Optional[str] = None
    line: Annotated[int, BeforeValidator(_first_line), Field(ge=0, lt=10**9)] = 0
    quote: str = ""
    rev: Optional[str] = None
    command: Optional[str] = None
    tool: Optional[str] = None
    output: str = ""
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
        where = f"{self.path}:{self.line}"
        if self.end > self.line:
            where += f"-{self.end}"
        if self.rev:
            where += f" at {self.rev}"
        return where


def _tidy_check(data: object) -> object:
    if not isinstance(data, dict):
        return data
    fields = {name: value for name, value in data.items() if value is not None}
    fields["files"] = _as_list(fields.get("files", []))
    return {name: _stripped(value) for name, value in fields.items()}


def _stripped(value: object) -> object:
    if isinstance(value, list):
        return [_stripped(item) for item in value]
    return value.strip() if isinstance(value, str) else value


def _within_limits(check: Check) -> Check:
    if not 0 < len(check.command) <= _LONGEST_COMMAND:
        raise ValueError(f"its command must have 1 to {_LONGEST_COMMAND:,} characters")
    if not 0 <= check.timeout < math.inf:
        raise ValueError("its timeout must be a number of seconds")
    if not (check.expect or check.timeout):
        raise ValueError("give `expect`, or for a hang or a slowdown a `timeout` in seconds")
    if len(check.expect) > _LONGEST_EXPECT:
        raise ValueError(f"its expect may have at most {_LONGEST_EXPECT:,} characters")
    return check


GivenCheck = Annotated[Check, BeforeValidator(_tidy_check), AfterValidator(_within_limits)]


class Sweep(Part):
    """A command that prints what the code does on many inputs, a JSON line for each. `files` belong to it."""

    command: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    files: Texts = []


class Judged(Part):
    """What a sweep's author calls a kind of change that no property explains."""

    id: Text
    judgement: Annotated[Literal["intended", "regression"], Word]
    reason: str = ""


class Finding(Part):
    title: Text
    severity: Annotated[Severity, Word]
    category: Annotated[str, Word] = "bug"
    detail: str = ""
    fix: str = ""
    suggestion: str = ""  # the exact text that replaces the lines of the first citation
    evidence: list[Evidence] = []
    check: Optional[GivenCheck] = None
    other_bug: bool = False  # A challenger came across it, and it does not have the symptom's cause.
    id: str = ""
    standing: str = "quoted"  # or proved, older or refuted, once its check has run
    status: str = ""  # in a second review: new or open
    deferred: bool = False  # a gap that was left to a follow-up
    absorbed: list[str] = []  # the ids of the findings that were merged into this one

    @property
    def citations(self) -> list[Evidence]:
        return [item for item in self.evidence if item.path is not None]

    @property
    def where(self) -> str:
        if not self.evidence:
            return self.check.command if self.check else ""
        return (self.citations or self.evidence)[0].where

    @property
    def words(self) -> set[str]:
        return title_words(self.title)

    @property
    def rank(self) -> int:
        return SEVERITIES.index(self.severity)

    @property
    def must_fix(self) -> bool:
        """A fault that is older than the change under review is no reason to hold that change back."""
        return self.severity in ("critical", "high") and self.standing not in ("older", "refuted") and not self.deferred


class Rewording(Part):
    """What a step that sums up may change in an earlier finding."""

    title: str = ""
    severity: Annotated[Optional[Severity], Word] = None
    category: Annotated[str, Word] = ""
    detail: str = ""
    fix: str = ""


class Keep(Rewording):
    id: Text

    @model_validator(mode="before")
    @classmethod
    def _from_bare_id(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str) else data


class Merge(Rewording):
    ids: Annotated[list[Text], Field(min_length=1)]


class Reasoned(Part):
    """An earlier finding that is dropped or declined."""

    id: Text
    reason: Text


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
    check: Optional[GivenCheck] = None
    reproduced: Optional[bool] = None  # False excuses a step from giving a check
    dispute: str = ""  # why a frozen test is wrong
    declined: list[Reasoned] = []  # gaps that a solver leaves open
    include: Texts = []  # changed files that belong to the patch, though such files are left out as a rule
    tried: Texts = []  # what a challenger tried
    sweep: Optional[Sweep] = None
    judged: list[Judged] = []
    disputed: list[Reasoned] = []  # kinds of broken lines, or properties, in which a solver holds the sweep to be wrong
    keep: list[Keep] = []
    merge: list[Merge] = []
    drop: list[Reasoned] = []


def title_words(title: str) -> set[str]:
    """Returns the words by which two titles are compared."""
    return set(re.findall(r"\w+", title.casefold())) - _FILLER


def identify(finding: Finding) -> str:
    """Returns an id made from the file and the first line of code cited, which outlasts new wording and moved lines.

    Findings about the same code get the same one. `merge.carry_over` tells those of a run apart.
    """
    cited = next((item for item in finding.citations if not item.problem), None)
    if cited:
        rows = (re.findall(r"\w+", row) for row in cited.quote.split("\n"))
        first_code = next(filter(None, rows), [])
        marks = [cited.path or "", *first_code]
    elif finding.check:
        marks = [*finding.check.command.split(), *finding.check.expect.split()]
    else:
        marks = sorted(finding.words)
    # Dismissing a remark on a line must not silence a security finding on it.
    return short_hash([str(finding.category == "security"), *marks])


def short_hash(marks: Sequence[str]) -> str:
    """Returns seven characters, of which the first is a letter, so that no one takes them for a number."""
    return "f" + hashlib.sha256("\0".join(marks).encode("utf-8", "replace")).hexdigest()[:6]


def parse(reply: str, needs: Sequence[str], flags: Sequence[str]) -> Handoff:
    """Returns the handoff in a reply. Raises Malformed, with each field that is wrong and why."""
    return validate(read_block(reply), needs, flags)


def validate(block: Mapping[str, object], needs: Sequence[str], flags: Sequence[str]) -> Handoff:
    """Returns the handoff in the input of a typed tool. Raises Malformed, as `parse` does."""
    findings = block.get("findings")
    if isinstance(findings, list) and len(findings) > MAX_FINDINGS:
        raise Malformed(f"findings: there are {len(findings):,}, and the limit is {MAX_FINDINGS}. Keep the gravest.")
    try:
        handoff = Handoff.model_validate({**block, "findings": _without_engine_fields(findings)})
    except ValidationError as error:
        raise Malformed("\n".join(_explain(problem) for problem in error.errors()[:20])) from None
    unknown = [flag for flag in handoff.flags if flag not in flags]
    problems = [f'flags: "{one_line(flag, 40)}" is not one of {", ".join(flags)}' for flag in unknown[:20]]
    if handoff.status == "done":
        problems += [_demand(name) for name in needs if _lacks(handoff, name)]
    if problems:
        raise Malformed("\n".join(problems))
    return handoff


def _without_engine_fields(items: object, nested: str = "evidence") -> object:
    """Returns findings, or their evidence, without the fields that belong to the engine."""
    if not isinstance(items, list):
        return items
    kept = []
    for item in items:
        if isinstance(item, dict):
            item = {key: value for key, value in item.items() if key not in ENGINE_OWNED}
            if nested in item:
                item[nested] = _without_engine_fields(item[nested], "")
        kept.append(item)
    return kept


def _lacks(handoff: Handoff, name: str) -> bool:
    """Returns whether the handoff leaves out a field that its step returns, and must give."""
    if name == "check":
        return not handoff.check and handoff.reproduced is not False
    if name not in REQUIRED_RETURNS:
        return False
    if name == "findings" and handoff.model_fields_set & {"keep", "merge", "drop"}:
        return False
    value = getattr(handoff, name)
    return name not in handoff.model_fields_set or (isinstance(value, str) and not value.strip())


def _demand(name: str) -> str:
    if name == "check":
        return 'check: this step must give it, or "reproduced": false if no command shows the fault'
    return f"{name}: this step must give it"


def _explain(problem: Any) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    text = f"{field}: {problem['msg'].removeprefix('Value error, ')}"
    if not isinstance(problem["input"], (dict, list)):
        text += f" (got {one_line(repr(problem['input']), 60)})"
    return text
