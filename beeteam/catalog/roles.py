"""Reads a role. Any Claude Code agent file is one."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Union

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from beeteam.catalog.fields import tools, unknown_fields
from beeteam.catalog.fields.model_names import EFFORTS, UnknownModel, with_model
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.spelling import folded, not_one_of
from beeteam.catalog.syntax import frontmatter
from beeteam.catalog.syntax.frontmatter import Document, as_list
from beeteam.catalog.syntax.yamltree import Keys, duplicate
from beeteam.run.role import Role
from beeteam.text import one_line

MAX_NAMED = 20  # unknown tools, for each list

_Words = Union[str, list[str]]
_WORDS = "a list of names, or one string with commas"
_KINDS = {
    **dict.fromkeys(("tools", "disallowedTools", "skills", "allow", "ask", "deny"), _WORDS),
    **dict.fromkeys(("reviewer", "subagents"), "true or false"),
    "maxTurns": "a whole number above 0",
    "permission": "a mapping with the lists allow, ask and deny",
}
# Without one of these, a role would go by another name or do more than its author meant.
_ESSENTIAL = ("name", "tools", "disallowedTools", "permission", "permissionMode")


class Permission(BaseModel):
    """Rules of Claude Code, such as Bash(git push:*). They can only narrow the user's own."""

    allow: _Words = Field(default=[], description="Calls that the role may make, if the user's settings let it.")
    ask: _Words = Field(default=[], description="Calls that the user must confirm.")
    deny: _Words = Field(default=[], description="Calls that are refused.")


class RoleFile(BaseModel):
    """The frontmatter of a role. The file's body is its prompt, and other keys are ignored with a warning."""

    model_config = ConfigDict(title="Role")

    name: str = Field(default="", description="What recipes call the role. The default is the file's name.")
    description: str = Field(default="", description="The role's focus, as the roster shows it.")
    tools: Optional[_Words] = Field(
        default="*", description="Its tools: * for all, empty for none. Unknown names are dropped with a warning."
    )
    disallowed_tools: _Words = Field(
        default=[], alias="disallowedTools", description="Tools that it may not use, applied after tools."
    )
    model: str = Field(default="inherit", description="opus, sonnet, haiku, fable, inherit, or a full model id.")
    effort: str = Field(default="", description=f"How hard it thinks: {', '.join(EFFORTS)}.")
    max_turns: Optional[int] = Field(
        default=None, alias="maxTurns", gt=0, description="The most turns that one of its workers may take."
    )
    skills: _Words = Field(default=[], description="Skills whose text is put in its brief.")
    permission_mode: str = Field(
        default="", alias="permissionMode", description="With plan, it plans before it acts. No other mode has effect."
    )
    reviewer: bool = Field(default=False, description="Whether it may satisfy a review gate.")
    subagents: bool = Field(default=False, description="Whether it may fan out to read-only subagents.")
    permission: Permission = Field(default_factory=Permission, description="Rules that narrow the user's own.")
    color: str = Field(default="", description="The color of its workers.")


_KEYS = [field.alias or name for name, field in RoleFile.model_fields.items()]
# Claude Code's own fields that a worker does not get, each with what to do instead.
_NOT_HONOURED = {
    "mcpServers": "Add the servers to the project's .mcp.json.",
    "hooks": "Move them to your settings.",
    "isolation": "Give its step copy: true in a Markdown recipe.",
    "memory": "Put what it must know in its prompt or in a skill.",
    "background": "Steps that do not wait for each other run side by side.",
    "initialPrompt": "Put that text in its prompt.",
}


@dataclass(frozen=True)
class RoleEntry:
    """A role, with the file that it was read from and the warnings about that file."""

    role: Role
    document: Document
    warnings: list[Problem]

    @property
    def names(self) -> tuple[str, str]:
        """Returns the names by which a recipe may call the role."""
        return self.role.name, self.document.path.stem


def read_role(path: Path) -> RoleEntry:
    """Reads an agent file as a role. Raises Broken if it has an error."""
    reading = _Reading(frontmatter.read(path))
    role = reading.role()
    errors = [problem for problem in reading.problems if problem.error]
    if errors:
        raise Broken(errors)
    return RoleEntry(role, reading.document, sorted(reading.problems, key=lambda problem: problem.line))


class _Reading:
    """Makes a role of one document, and collects the problems that it meets."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.problems: list[Problem] = []

    def role(self) -> Role:
        file = self._file()
        disallowed = self._rules(file.disallowed_tools, "disallowedTools", forbids=True).rules
        permission = {
            kind: self._rules(value, "permission", kind, forbids=kind != "allow").rules
            for kind, value in file.permission
        }
        mode = folded(file.permission_mode)
        effort = file.effort.strip().lower()
        if mode not in ("", "default", "plan"):
            cause = f'permissionMode "{one_line(file.permission_mode, 60)}" is ignored: your own permissions stand.'
            self._note(("permissionMode",), cause, "The only mode that has effect is plan.")
        if effort not in ("", *EFFORTS):
            self._note(("effort",), f"effort is ignored: {not_one_of(file.effort, EFFORTS)}", "")
        role = Role(
            name=one_line(file.name) or self.document.path.stem,
            description=file.description.strip(),
            prompt=self.document.body,
            tools=tools.without(self._rules(file.tools or [], "tools").allowed, disallowed),
            disallowed=disallowed,
            permission={kind: rules for kind, rules in permission.items() if rules},
            effort=effort if effort in EFFORTS else "",
            max_turns=file.max_turns or 0,
            skills=list(dict.fromkeys(as_list(file.skills))),
            plans=mode == "plan",
            reviewer=file.reviewer,
            subagents=file.subagents,
            color=one_line(file.color),
        )
        try:
            return with_model(role, file.model)
        except UnknownModel as unknown:
            self._note(("model",), unknown.cause, unknown.remedy)
            return role

    def _file(self) -> RoleFile:
        fields = self._known(self.document.fields, [*_KEYS, *_NOT_HONOURED])
        for key, remedy in _NOT_HONOURED.items():
            if key in fields:
                self._note((key,), f"{key} is ignored in a role.", remedy)
        self._note_unknown()
        if isinstance(fields.get("permission"), dict):
            fields["permission"] = self._permission_lists(fields["permission"])
        try:
            return RoleFile.model_validate(fields)
        except ValidationError as error:
            for keys in _wrong_fields(error):
                self._note_wrong_value(keys)
                fields.pop(keys[0], None)
            return RoleFile.model_validate(fields)

    def _permission_lists(self, permission: dict[str, Any]) -> dict[str, Any]:
        kinds = list(Permission.model_fields)
        for key in permission:
            if folded(key) not in kinds:
                cause = f'permission has no list "{one_line(key, 60)}", so it has no effect.'
                self._note(("permission", key), cause, "Put rules under allow, ask or deny.")
        return self._known(permission, kinds, "permission")

    def _note_wrong_value(self, keys: tuple[str, ...]) -> None:
        cause = f"{'.'.join(keys)} has a wrong value"
        remedy = f"Make it {_KINDS.get(keys[-1], 'text')}."
        if keys[0] in _ESSENTIAL:
            self._note(keys, f"{cause}.", remedy, error=True)
        else:
            self._note(keys, f"{cause}, and is ignored.", remedy)

    def _known(self, fields: dict[str, Any], names: list[str], *parents: str) -> dict[str, Any]:
        """Returns the known fields under their proper names. A key with no value is absent, except for tools."""
        proper = {folded(name): name for name in names}
        lines: dict[str, int] = {}
        known = {}
        for key, value in fields.items():
            name = proper.get(folded(key))
            if not name:
                continue
            line = self.document.line_of(*parents, key)
            if name in lines:
                raise duplicate(self.document.path, key, line, lines[name])
            lines[name] = line
            if isinstance(value, list):
                known[name] = [_text(item) for item in value if item is not None]
            elif value is not None or name == "tools":
                known[name] = _text(value)
        return known

    def _rules(self, value: _Words, *keys: str, forbids: bool = False) -> tools.Parsed:
        parsed = tools.parse(value)
        for name in parsed.unknown[:MAX_NAMED]:
            at: Keys = keys
            if isinstance(value, list) and name in value:
                at = (*keys, value.index(name))
            self._note(at, *tools.unknown_tool(name))
        for rule in parsed.malformed[:MAX_NAMED]:
            ending = "." if forbids else ", and is dropped."
            cause = f'the rule "{one_line(rule, 60)}" cannot be read{ending}'
            self._note(keys, cause, "Write it as Tool or Tool(pattern).", error=forbids)
        return parsed

    def _note_unknown(self) -> None:
        """Warns of unknown keys. Many are harmless metadata, so a run shows the warning only if one looks misspelt."""
        known = set(map(folded, [*_KEYS, *_NOT_HONOURED]))
        unknown = [key for key in self.document.fields if folded(key) not in known]
        if unknown:
            slip = any(unknown_fields.meant(key, _KEYS) for key in unknown[:MAX_NAMED])
            self._note((unknown[0],), *unknown_fields.worded(dict.fromkeys(unknown, _KEYS)), notice=slip)

    def _note(self, keys: Keys, cause: str, remedy: str, *, error: bool = False, notice: bool = True) -> None:
        line = self.document.line_of(*keys)
        self.problems.append(Problem("schema", self.document.path, line, cause, remedy, error, notice))


def _wrong_fields(error: ValidationError) -> list[tuple[str, ...]]:
    """Returns the keys of each field that pydantic rejected. Only `permission` has fields of its own."""
    places = []
    for detail in error.errors():
        depth = 2 if detail["loc"][0] == "permission" else 1
        places.append(tuple(map(str, detail["loc"][:depth])))
    return list(dict.fromkeys(places))


def _text(value: Any) -> Any:
    """Turns a number into text, as in `name: 404`. pydantic reads "true" back as true where it wants that."""
    return str(value).lower() if isinstance(value, (int, float)) else value
