"""The fields of a recipe and of a JSON team. The published schemas are written from these models."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Optional, Union

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from beeteam.catalog import test_patterns
from beeteam.catalog.fields.model_names import EFFORTS
from beeteam.catalog.spelling import not_one_of
from beeteam.catalog.syntax.frontmatter import as_list, canonical
from beeteam.names import PROBE_STEP
from beeteam.run import ownership
from beeteam.run.flow.actions import ACTIONS
from beeteam.run.recipe import DEFAULT_REPEATS, EACH_FILES, OUTCOMES, RETURNS, Gate, Step

STEP_ID = "[A-Za-z0-9][A-Za-z0-9_-]*"
MAX_REPEATS = 10
COORDINATING = ("coordinator", "leader", "lead", "team-lead", "orchestrator")
AGENT_TYPES = (*COORDINATING, "worker", "general-purpose", "specialist", "reviewer")
# Topologies of JSON teams in which, as in leader-worker, one member splits the work and sums it up.
AS_LEADER_WORKER = ("map-reduce", "router")


def _split(value: object) -> object:
    return as_list(value) if isinstance(value, str) else value


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _spelled(value: object) -> object:
    """YAML reads the 404 of `mentions: [404]` as a number."""
    return str(value) if type(value) is int else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, dict) else value


def _one_of(words: Collection[str], *, or_empty: bool = False) -> BeforeValidator:
    """Takes one of these words in any letter case, and names the near miss of any other."""

    def validate(value: object) -> object:
        word = _folded(value)
        if isinstance(word, str) and word not in words and not (or_empty and word == ""):
            raise ValueError(not_one_of(str(value), words))
        return word

    return BeforeValidator(validate)


def _enum(words: Collection[str]) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": list(words)})


_WORDS = WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}})
_TOPOLOGIES = ("leader-worker", "pipeline", "swarm")
_ABOUT = ("changes", "files", "bugs")
_PROOFS = ("red", "green")

Word = Annotated[str, Field(min_length=1), BeforeValidator(_spelled)]
Words = Annotated[list[Word], BeforeValidator(_split), _WORDS]
Returns = Annotated[list[Annotated[str, _one_of(RETURNS)]], BeforeValidator(_split), _WORDS]
Outcomes = Annotated[list[Annotated[str, _one_of(OUTCOMES)]], BeforeValidator(_split), _WORDS]
Name = Annotated[str, Field(min_length=1)]
Topology = Annotated[str, _one_of(_TOPOLOGIES), _enum(_TOPOLOGIES)]


class Format(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @classmethod
    def names(cls) -> list[str]:
        """Returns the fields' names as a file spells them."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, written: Any) -> Any:
        """A field left empty takes its default."""
        if not isinstance(written, dict):
            return written
        known = cls.names()
        fields = canonical({str(key): value for key, value in written.items()}, known)
        return {key: value for key, value in fields.items() if value is not None or key not in known}


class When(Format):
    any_: Optional[list[When]] = Field(None, alias="any", description="Holds if one of these does.")
    all_: Optional[list[When]] = Field(None, alias="all", description="Holds if each of these does.")
    not_: Optional[When] = Field(None, alias="not", description="Holds if this does not.")
    flag: Optional[Name] = Field(None, description="Holds if an earlier handoff raised this flag.")
    late: Optional[bool] = Field(
        None,
        description="With flag: a flag from a step that runs beside this one counts too, and switches it on unless a "
        "later step has gone ahead.",
    )
    mentions: Optional[Words] = Field(None, description="Holds if the task has one of these words or phrases.")
    confirm: Optional[Name] = Field(None, description="With mentions: a worker must also raise this flag.")
    outcome: Optional[dict[str, Outcomes]] = Field(
        None, description=f"Holds if the step that is named ended in one of these ways: {', '.join(OUTCOMES)}."
    )

    @model_validator(mode="after")
    def _one_test(self) -> When:
        possible = (self.any_, self.all_, self.not_, self.flag, self.mentions, self.outcome)
        tests = [test for test in possible if test is not None]
        if len(tests) != 1 or not tests[0] or not all((self.outcome or {}).values()):
            raise ValueError(
                "a condition takes exactly one of any, all, not, flag, mentions and outcome, and not an empty one"
            )
        if self.confirm and not self.mentions:
            raise ValueError("confirm goes only with mentions")
        if self.late and not self.flag:
            raise ValueError("late goes only with flag")
        return self


class RepeatFile(Format):
    times: int = Field(ge=0, le=MAX_REPEATS, description="How often the step is done again, at most.")
    after: Words = Field([], description="Later steps. Once they have ended, `when` is judged.")
    when: Optional[When] = Field(None, description="With after: the step is done again only if this holds.")
    for_: Annotated[str, _one_of(DEFAULT_REPEATS), _enum(DEFAULT_REPEATS)] = Field(
        "", alias="for", description="In place of after: the built-in cause of a repeat whose bound this sets."
    )

    @model_validator(mode="after")
    def _one_cause(self) -> RepeatFile:
        if bool(self.after) == bool(self.for_):
            raise ValueError("a repeat takes exactly one of after and for")
        if self.when and self.for_:
            raise ValueError("when goes only with after")
        return self


class GateFile(Format):
    run: str = Field("", description="A command that must exit with 0.")
    files: Words = Field([], description="Files that must exist.")
    review: bool = Field(False, description="A reviewer role must approve one commit.")
    timeout: int = Field(Gate.timeout, gt=0, description="Seconds that the command may take.")
    retries: int = Field(Gate.retries, ge=0, description="How often the work goes back after the gate fails.")
    junit: str = Field("", description="The JUnit XML file in which the command reports each test.")

    @model_validator(mode="after")
    def _requires_something(self) -> GateFile:
        if not (self.run or self.files or self.review):
            raise ValueError("a gate needs run, files or review")
        return self


GateOrCommand = Annotated[GateFile, BeforeValidator(lambda gate: {"run": gate} if isinstance(gate, str) else gate)]


class StepFile(Format):
    id: Word = Field(description="The step's name.", json_schema_extra={"pattern": f"^{STEP_ID}$"})
    role: str = Field("", description="Who does it. Needed unless the step has run, or works on assignments.")
    run: Annotated[str, _one_of(list(ACTIONS), or_empty=True), _enum(list(ACTIONS))] = Field(
        "", description="What the engine does in this step, with no worker."
    )
    do: str = Field("", description="What the worker is asked to do.")
    after: Words = Field([], description="The steps that it waits for, and whose handoffs it gets.")
    when: Optional[When] = Field(None, description="The step is skipped unless this holds.")
    skip_reason: str = Field("", description="What the report says if it is skipped.")
    returns: Returns = Field([], description=f"What its handoff gives: {', '.join(RETURNS)}.")
    report: bool = Field(False, description="Its handoff is the report.")
    scratch: bool = Field(False, description="The worker gets a scratch folder.")
    each: str = Field(
        "", description="One worker for each assignment of STEP, each of STEP.findings, or each share of files."
    )
    min_workers: int = Field(Step.min_workers, ge=0, description="With each: the fewest workers.")
    max_workers: int = Field(Step.max_workers, ge=1, description="With each: the most workers.")
    claim: bool = Field(False, description="With each: peers claim the assignments, and message each other.")
    owns: Words = Field([], description="Patterns of the files that it may write.")
    gates: Words = Field([], description="The gates that must pass before it is done.")
    proof: Annotated[str, _one_of(_PROOFS, or_empty=True), _enum(["", *_PROOFS])] = Field(
        "", description="red: the engine must see its new tests fail. green: it must see them pass, and the suite."
    )

    copy_: Optional[bool] = Field(None, alias="copy", description="Its worker works in a disposable copy.")
    blind: bool = Field(False, description="Its worker gets the patch, but no handoff of an earlier step.")
    once: bool = Field(False, description="A repeat of an earlier step does not run it again.")
    per_bug: bool = Field(False, description="In a run about several bugs, each bug gets its own step.")
    split: bool = Field(False, description="If the change is too large for one reader, each share gets a worker.")
    merges: bool = Field(False, description="It only merges findings, so it needs no worker when there are none.")
    repeat: Annotated[list[RepeatFile], BeforeValidator(_listed)] = Field(
        [], description="When the step is done again, and how often at most."
    )

    @field_validator("owns")
    @classmethod
    def _patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            ownership.validate(pattern)
        return test_patterns.expanded(patterns)

    @field_validator("id")
    @classmethod
    def _usable(cls, name: str) -> str:
        if not re.fullmatch(STEP_ID, name):
            raise ValueError(f'"{name}" must be letters, digits, - and _, and start with a letter or a digit')
        if name == PROBE_STEP:
            raise ValueError(f'"{name}" is kept for the skill probe')
        return name

    @field_validator("each")
    @classmethod
    def _source(cls, each: str) -> str:
        step, dot, over = each.partition(".")
        if dot and (not step or over.lower() != "findings"):
            step = step or "STEP"
            raise ValueError(f'write "{step}" for its assignments or "{step}.findings" for its findings, not "{each}"')
        return step + dot + over.lower()

    @field_validator("repeat")
    @classmethod
    def _one_bound(cls, repeats: list[RepeatFile]) -> list[RepeatFile]:
        causes = [repeat.for_ for repeat in repeats if repeat.for_]
        if len(causes) > len(set(causes)):
            raise ValueError("two repeats have the same for")
        return repeats

    @model_validator(mode="after")
    def _consistent(self) -> StepFile:
        if self.run:
            for_workers = {"role": self.role, "do": self.do, "each": self.each, "copy": self.copy_}
            misplaced = [name for name, value in for_workers.items() if value]
            if misplaced:
                raise ValueError(f"the engine does a step with run, so it takes no {' or '.join(misplaced)}")
        elif not self.role and "." in self.each:
            raise ValueError("role is needed, since findings name none")
        elif not self.role and self.each in ("", EACH_FILES):
            raise ValueError("role is needed, unless the step has run, or each names a step")
        if self.claim and not self.each:
            raise ValueError("claim goes only with each")
        if self.min_workers > self.max_workers:
            raise ValueError("min_workers is above max_workers")
        return self


class RecipeFile(Format):
    """The frontmatter of teams/NAME/team.md."""

    model_config = ConfigDict(extra="ignore", title="bee-team recipe")

    name: Name = Field(description="What the recipe is run by.")
    description: Name = Field(description="What the team does, in a line.")
    roles: Words = Field(description="The roles that its steps and assignments may use.")
    lead: str = Field("", description="The role that coordinates.")
    size: Union[int, str] = Field("", description="Informational.")
    repos: Words = Field([], description="Informational.")
    mode: Annotated[Literal["in-process"], BeforeValidator(_folded)] = Field("in-process", description="How it runs.")
    plan_approval: bool = Field(False, description="Plans are approved before work starts.")
    workspace: str = Field("", description="The working folder, relative to the mission repo, else the project.")
    when_to_use: Union[str, list[str]] = Field("", description="Informational.")
    topology: Topology = Field("leader-worker", description="What makes the steps of a recipe that has none.")
    steps: list[StepFile] = Field([], description="The workflow.")
    on_demand: Words = Field([], description="Roles that start only when a step or an assignment needs them.")
    gates: dict[str, GateOrCommand] = Field({}, description="The gates that steps may name.")
    title: str = Field("", description="The report's heading.")
    task_name: Name = Field("task", description="What briefs and messages call the task.")
    needs_branch: bool = Field(False, description="The run does not start on main or master unasked.")
    read_only: bool = Field(False, description="No worker writes to the project, whatever its role's tools.")
    about: Annotated[str, _one_of(_ABOUT, or_empty=True), _enum(["", *_ABOUT])] = Field(
        "", description="The scope that code works out from the task."
    )
    offer: bool = Field(False, description="After the report, ask whether to file the follow-ups and make the fixes.")
    run_tests: bool = Field(False, description="The last writer is held until the project's tests pass.")
    copy_: bool = Field(False, alias="copy", description="The default of copy for every step that a worker does.")
    copy_tools: Words = Field([], description="Tools that a worker may use in its copy, besides those of its role.")
    quick: Words = Field([], description="The workers' steps that --quick keeps.")
    own_roles: bool = Field(False, description="In a built-in recipe: mission and global roles replace its own.")


class MemberFile(Format):
    model_config = ConfigDict(extra="allow")

    agentId: str = Field("", description="The member's id. Without any @team, it may name a role of the catalog.")
    name: str = Field(
        "",
        description="The member's name in the run. It may name a role of the catalog. A name that comes again with no "
        "id and another description becomes NAME-2.",
    )
    agentType: Annotated[str, _enum(AGENT_TYPES)] = Field(
        "worker", description=f"{', '.join(COORDINATING)} coordinate, and a reviewer may satisfy gates."
    )
    role: str = Field("", description="Stands in for agentType, if it is one of its words.")
    description: str = Field("", description="The member's focus. With tools, it may stand in for a prompt.")
    prompt: str = Field("", description="The member's instructions. Needed unless the catalog has its role.")
    tools: Annotated[Union[str, list[str], None], _WORDS] = Field(
        None,
        description="Its tools, in place of its role's: * for all, empty for none. What the role forbids stays "
        "forbidden. It may be spelled allowedTools.",
    )
    disallowedTools: Annotated[Union[str, list[str]], _WORDS] = Field([], description="Tools that it may not use.")
    model: str = Field("", description="opus, sonnet, haiku, fable, inherit or a full id.")
    effort: Annotated[str, _enum(EFFORTS)] = Field("", description="How hard it thinks.")
    maxTurns: int = Field(0, ge=0, description="The most turns that it may take.")
    color: str = Field("", description="The worker's colour.")
    planModeRequired: bool = Field(False, strict=True, description="Its plan is approved before it works.")
    cwd: str = Field("", description="The folder that it works in.")
    backendType: str = Field("", description="Informational: the client picks the backend.")
    after: Annotated[Optional[Words], _WORDS] = Field(
        None, description="In a pipeline: the members that it follows. By default, the one before it."
    )
    _suffix: str = PrivateAttr("")

    @model_validator(mode="after")
    def _named(self) -> MemberFile:
        if not self.key:
            raise ValueError("a member needs an agentId or a name")
        return self

    @property
    def bare_id(self) -> str:
        return self.agentId.partition("@")[0]

    @property
    def key(self) -> str:
        """Returns the name by which the run calls the member."""
        return (self.name or self.bare_id).removeprefix("team:") + self._suffix


class TeamFile(Format):
    """A team in .claude/teams/NAME.json or NAME/config.json. Unknown fields are ignored with a warning."""

    model_config = ConfigDict(extra="allow", title="bee-team JSON team")

    schema_: str = Field("", alias="$schema", description="For editors.")
    name: Name = Field(description="What the team is run by.")
    description: str = Field("", description="What the team does, in a line.")
    leadAgentId: str = Field("", description="The member that leads. It coordinates if it has no type.")
    createdAt: Annotated[Union[int, float, str], WithJsonSchema({"type": ["number", "string"]})] = Field(
        "", description="Informational."
    )
    topology: Annotated[str, _enum([*_TOPOLOGIES, *AS_LEADER_WORKER])] = Field(
        "leader-worker", description="What makes the steps."
    )
    members: list[MemberFile] = Field(description="At least two.")

    @model_validator(mode="after")
    def _number_namesakes(self) -> TeamFile:
        """A team may list one role several times, with another description each time: NAME, NAME-2 and so on."""
        seen: dict[str, dict[str, int]] = {}
        for member in self.members:
            if member.description and not member.agentId:
                numbers = seen.setdefault(member.name, {})
                number = numbers.setdefault(member.description, len(numbers) + 1)
                member._suffix = f"-{number}" if number > 1 else ""
        return self
