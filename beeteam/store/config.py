"""The project's settings. Other tools share the file, so only the `agent_teams` block is ever rewritten."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Optional, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from beeteam.errors import Refusal
from beeteam.store import files, formatters
from beeteam.text import one_line

NAME = ".bee/config.json"
BLOCK = "agent_teams"
MAX_BYTES = 1_000_000
CEILINGS = {"premium": 2_400_000, "quality": 1_200_000, "economy": 600_000}

_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:\s*)?|[{}\[\]]')
_Keys = tuple[str, ...]


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [word.strip() for word in value.split(",") if word.strip()]


Words = Annotated[list[str], BeforeValidator(_split)]


class _Settings(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, info: ValidationInfo) -> object:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, str):
            value = value.strip()
        if isinstance(value, str) and get_origin(kind) is Literal:
            return _spelling(value, get_args(kind))
        # Left to itself, pydantic reads true as 1 and "600.000" as 600.
        unclear = isinstance(value, bool) or (isinstance(value, str) and "." in value)
        if unclear and int in (kind, *get_args(kind)):
            raise ValueError("Input should be a whole number in plain digits")
        return value


class Metrics(_Settings):
    """Totals of .bee/team-metrics.log, as of the last /team:health."""

    team_runs: int = Field(default=0, ge=0, description="Runs that ended.")
    team_runs_succeeded: int = Field(default=0, ge=0, description="Runs that ended in success.")
    team_token_cost_total: int = Field(default=0, ge=0, description="The sum of the runs' token estimates.")
    subagent_runs_avoided: int = Field(default=0, ge=0, description="The sum of team_size over runs with teammates.")


class GateSettings(_Settings):
    """A gate's command, with the file in which it reports each test."""

    run: str = Field(description="The command that must pass.")
    junit: str = Field(default="", description="The JUnit XML file that the command writes, relative to the project.")


class RoleSettings(_Settings):
    """Overrides what a role's own file says."""

    model: str = Field(default="", description="opus, sonnet, haiku, inherit or a full id.")
    effort: Literal["", "low", "medium", "high", "xhigh", "max"] = Field(default="", description="How hard it thinks.")


class CopySettings(_Settings):
    """What a disposable copy of the project needs besides the files that git does not ignore."""

    share: Words = Field(default=[], description="More ignored files or folders to share with each copy.")
    include: Words = Field(default=[], description="Gitignore patterns of ignored files that each copy gets.")
    setup: str = Field(default="", description="A command that makes a new copy ready, such as a code generator.")
    parallel: bool = Field(
        default=False, description="Let test runs in different copies overlap. `BEE_COPY` numbers each copy."
    )
    when_lacking: Literal["ask", "go-on"] = Field(
        default="ask", description="If tests need what a copy lacks: ask first, or go on with them not covered."
    )


class ReviewSettings(_Settings):
    """What a review covers."""

    exclude: Words = Field(default=[], description="Gitignore patterns of files that are listed, and not read.")


class AgentTeams(_Settings):
    """The settings of bee-team."""

    status: Literal["enabled", "declined", "unavailable"] = Field(
        default="enabled", description="Whether teammates may start. Unavailable: Claude Code is too old."
    )
    declined_at_cc_version: Optional[str] = Field(
        default=None, description="The version of Claude Code when teams were declined."
    )
    block_if_dangerous_perms: bool = Field(
        default=True, description="Spawn nothing while permissions are bypassed, since workers would inherit that."
    )
    high_cost_confirm: bool = Field(default=True, description="Ask before a run whose estimate is above the ceiling.")
    max_tokens_per_team_op: Optional[int] = Field(
        default=None, ge=1, description="The ceiling for a run's estimate. Null follows implementation_mode."
    )
    max_team_size: int = Field(default=5, ge=1, description="How many workers run at once. The rest queue.")
    allow_in_auto_mode: bool = Field(default=False, description="Let an autonomous run have one team.")
    auto_decision: Literal["smart", "always-prefer", "never-prefer"] = Field(
        default="smart", description="When to use teammates. Smart: where two steps can run together."
    )
    skill_injection: Literal["untested", "verified-auto", "verified-via-claude-md", "broken"] = Field(
        default="untested", description="What the probe found out about skills reaching teammates."
    )
    skill_bridge_method: Literal["auto", "claude-md", "inline", "none"] = Field(
        default="auto", description="How skills reach teammates."
    )
    bridge_consent: Literal["ask", "yes", "no"] = Field(
        default="ask", description="Whether the skills block may be written to CLAUDE.md."
    )
    shutdown: Literal["stop", "handshake"] = Field(
        default="stop", description="Whether an idle read-only worker is stopped after its handoff, or asked to end."
    )
    probe_seconds: int = Field(default=45, ge=1, description="How long the probe may take.")
    shutdown_seconds: int = Field(default=30, ge=1, description="How long a worker may take to shut down.")
    silence_seconds: int = Field(default=600, ge=1, description="How long a worker may show no sign of life.")
    mission_repo: Optional[str] = Field(
        default=None, description="The folder that holds orchestrator/, relative to the project."
    )
    offer_next_steps: bool = Field(default=True, description="After a report, ask what to do with it.")
    gates: dict[str, Union[str, list[str], GateSettings]] = Field(
        default_factory=dict,
        description="By name: a command that must pass, or a list of files that must exist. `tests` is the suite. "
        "A command may be an object, with `run` and `junit`.",
    )
    gate_seconds: int = Field(
        default=600, ge=1, le=1500, description="How long a gate, a check or a set-up may take, up to 1,500."
    )
    quick_tests: str = Field(
        default="", description="A quicker test command, which proves patches in place of the suite."
    )
    bisect_seconds: int = Field(default=120, ge=0, description="How long the search for a bug's commit may take.")
    prove_seconds: int = Field(default=300, ge=0, description="How long parts of your change may be taken back.")
    driver: Literal["auto", "module", "lead"] = Field(
        default="auto", description="What starts the workers. Auto: the hooks module where it loads, else the lead."
    )
    roles: dict[str, RoleSettings] = Field(
        default_factory=dict, description="By a role's name: its `model` and `effort`."
    )
    copies: CopySettings = Field(default_factory=CopySettings, description="What disposable copies need.")
    review: ReviewSettings = Field(default_factory=ReviewSettings, description="What a review covers.")
    metrics: Metrics = Field(default_factory=Metrics, description="Totals of the log, written by /team:health.")


class Config(_Settings):
    """The keys of .bee/config.json that bee-team reads. Other tools may add their own."""

    teams: AgentTeams = Field(
        default_factory=AgentTeams,
        validation_alias=BLOCK,
        serialization_alias=BLOCK,
        description="The settings of bee-team.",
    )
    implementation_mode: Literal["premium", "quality", "economy"] = Field(
        default="quality", description="Sets the default ceiling: 2,400,000, 1,200,000 or 600,000 tokens."
    )
    _warnings: list[str] = PrivateAttr(default_factory=list)

    @property
    def ceiling(self) -> int:
        return self.teams.max_tokens_per_team_op or CEILINGS[self.implementation_mode]

    @property
    def warnings(self) -> list[str]:
        return self._warnings


def path(root: Path) -> Path:
    return root / NAME


def load(root: Path) -> Config:
    """Returns the project's settings, and never writes. A missing file or key takes its default."""
    return _File(_read(root)).config


def ensure(root: Path) -> Config:
    """Returns the project's settings, after creating a missing file or block with the defaults."""
    file = _File(_read(root))
    if file.block is None:
        return update(root)
    return file.config


def update(root: Path, **changes: object) -> Config:
    """Sets keys of `agent_teams`. Takes the lock on `.bee`, so the caller must not hold it."""
    wanted = _validated(changes)
    try:
        path(root).parent.mkdir(parents=True, exist_ok=True)
        with files.Lock(path(root).parent):
            old = _File(_read(root))
            block = AgentTeams().model_dump() if old.block is None else old.block
            text = old.with_block(root, _merged(block, wanted))
            new = _File(text).config
            if old.block is not None and new.teams.model_dump() == old.config.teams.model_dump():
                return old.config
            # A lone surrogate came from a JSON escape, and goes back as one.
            files.replace(path(root), text.encode("utf-8", "backslashreplace"))
            return new
    except OSError as error:
        raise _refusal(1, f"it cannot be written ({error.strerror}). Make .bee a folder that you can write") from None


def schema() -> dict[str, Any]:
    """Returns the JSON schema of the file."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}


@dataclass(frozen=True)
class _Place:
    line: int
    value_at: int


class _File:
    """The file's text, where each key stands in it, and what it means."""

    def __init__(self, text: str) -> None:
        self._text = text if text.strip() else "{}\n"
        self._stored = _parse(self._text)
        self._places = dict(_places(self._text))
        self._lines: dict[_Keys, int] = {}
        self._warnings: list[str] = []
        try:
            self.config = Config.model_validate(self._known(self._stored, Config, (), ()))
        except ValidationError as error:
            keys, cause = _explain(error)
            known = next(keys[:length] for length in range(len(keys), 0, -1) if keys[:length] in self._lines)
            raise _refusal(self._lines[known], f"{cause}. Correct it, or remove the key to get its default") from None
        self.config.warnings.extend(self._warnings)
        self._key = _spelling(BLOCK, self._stored)
        self.block: Optional[dict[str, Any]] = self._stored.get(self._key)

    def _known(self, stored: dict[str, Any], model: type[BaseModel], typed: _Keys, meant: _Keys) -> dict[str, Any]:
        """Returns the model's keys under their proper names, without the nulls."""
        kinds = {field.serialization_alias or name: field.annotation for name, field in model.model_fields.items()}
        known = {}
        for key, value in stored.items():
            name = _spelling(key, kinds)
            line = self._places[(*typed, key)].line
            if name not in kinds:
                if meant:
                    self._warnings.append(f"{NAME}:{line}: {_unknown(key, meant, kinds)}")
                continue
            if (*meant, name) in self._lines:
                raise _duplicate(key, line, self._lines[(*meant, name)])
            self._lines[(*meant, name)] = line
            kind = kinds[name]
            if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, BaseModel):
                known[name] = self._known(value, kind, (*typed, key), (*meant, name))
            elif isinstance(value, dict):
                known[name] = {inner: item for inner, item in value.items() if item is not None}
            elif value is not None:
                known[name] = value
        return known

    def with_block(self, root: Path, block: dict[str, Any]) -> str:
        """Returns the text with this as its block, and all around it as it was."""
        text = self._text
        newline = "\r\n" if "\r\n" in text else "\n"
        indent = formatters.indent_of(root, text)
        value = formatters.json_text(block, indent, depth=1).replace("\n", newline)
        if self._key in self._stored:
            start = self._places[(self._key,)].value_at
            _, end = json.JSONDecoder().raw_decode(text, start)
            return text[:start] + value + text[end:]
        end = text.rindex("}")
        before = text[:end].rstrip()
        if self._stored:
            before += ","
        return f'{before}{newline}{indent}"{BLOCK}": {value}{newline}{text[end:]}'


def _read(root: Path) -> str:
    try:
        with path(root).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise _refusal(1, f"it cannot be read ({error.strerror}). Make it a file that you can read") from None
    if len(data) > MAX_BYTES:
        raise _refusal(1, "it is over 1 MB. Move what is not a setting to another file")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _refusal(error.object.count(b"\n", 0, error.start) + 1, "it is not UTF-8. Save it as UTF-8") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        stored = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise _refusal(error.lineno, f"{cause}. Correct it: JSON has no comments or trailing commas") from None
    except (RecursionError, ValueError):
        raise _refusal(1, "a value is nested too deeply or has too many digits. Remove it") from None
    if not isinstance(stored, dict):
        line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
        raise _refusal(line, f'it is not a JSON object. Write it as {{"{BLOCK}": {{}}}}')
    return stored


def _places(text: str) -> Iterator[tuple[_Keys, _Place]]:
    """Yields every key of valid JSON. The json module tells no positions, and lets a duplicate win in silence."""
    nesting: list[tuple[_Keys, dict[str, int]]] = []
    keys: _Keys = ()
    line = 1
    counted = 0
    for token in _TOKEN.finditer(text):
        if token[0] in ("{", "["):
            nesting.append((keys, {}))
        elif token[0] in ("}", "]"):
            keys, _ = nesting.pop()
        elif token[2]:
            line += text.count("\n", counted, token.start())
            counted = token.start()
            key = json.loads(token[1])
            parents, seen = nesting[-1]
            if key in seen:
                raise _duplicate(key, line, seen[key])
            seen[key] = line
            keys = (*parents, key)
            yield keys, _Place(line, token.end())


def _validated(changes: dict[str, object]) -> dict[str, Any]:
    for key in changes:
        if key not in AgentTeams.model_fields:
            raise Refusal(f"{NAME} was not changed: {_unknown(key, (BLOCK,), AgentTeams.model_fields)}")
    try:
        return Config.model_validate({BLOCK: changes}).teams.model_dump(exclude_unset=True)
    except ValidationError as error:
        raise Refusal(f"{NAME} was not changed: {_explain(error)[1]}.") from None


def _merged(stored: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(stored)
    for name, value in changes.items():
        key = _spelling(name, stored)
        if isinstance(value, dict) and isinstance(stored.get(key), dict):
            merged[key] = _merged(stored[key], value)
        else:
            merged[key] = value
    return merged


def _spelling(word: str, words: Iterable[str]) -> str:
    """Returns the one of `words` that differs from `word` only in letter case and separators, else `word`."""
    return next((other for other in words if _folded(other) == _folded(word)), word)


def _folded(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()


def _explain(error: ValidationError) -> tuple[_Keys, str]:
    first = error.errors()[0]
    keys = tuple(map(str, first["loc"]))
    rule = first["msg"].rpartition("Input ")[2]
    if first["type"] == "model_type":
        rule = "should be an object"
    return keys, f"{'.'.join(keys)} is {_shown(first['input'])}, but {rule}"


def _unknown(key: str, parents: _Keys, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(key.lower(), list(known), n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    if _spelling(key, ["implementation_mode"]) == "implementation_mode":
        hint = " Move it to the top level."
    return f"{_shown(key)} is not a key of {'.'.join(parents)}, and has no effect.{hint}"


def _shown(value: object) -> str:
    return one_line(json.dumps(value, default=repr), 60)


def _duplicate(key: str, line: int, first: int) -> Refusal:
    return _refusal(line, f"{_shown(key)} is a duplicate of the key on line {first}. Remove one of them")


def _refusal(line: int, message: str) -> Refusal:
    return Refusal(f"{NAME}:{line}: {message}.")
