"""The fields of a recipe and of a JSON team. The published schemas are written from these models."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Optional, Union

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, field_validator, model_validator

from beeteam.catalog.frontmatter import as_list, canonical
from beeteam.names import PROBE_STEP
from beeteam.run import ownership
from beeteam.run.recipe import EACH_FILES, RETURNS, Gate, Step

STEP_ID = "[A-Za-z0-9][A-Za-z0-9_-]*"
COORDINATING = ("coordinator", "leader", "orchestrator")


def _split(value: object) -> object:
    return as_list(value) if isinstance(value, str) else value


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _spelled(value: object) -> object:
    """YAML reads the 404 of `mentions: [404]` as a number."""
    return str(value) if type(value) is int else value


Word = Annotated[str, Field(min_length=1), BeforeValidator(_spelled)]
Words = Annotated[
    list[Word], BeforeValidator(_split), WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}})
]
Name = Annotated[str, Field(min_length=1)]
Topology = Annotated[Literal["leader-worker", "pipeline", "swarm"], BeforeValidator(_folded)]
AgentType = Annotated[
    Literal["coordinator", "leader", "orchestrator", "worker", "specialist", "reviewer"], BeforeValidator(_folded)
]


class Format(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @classmethod
    def names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """A field left empty takes its default."""
        if not isinstance(given, dict):
            return given
        known = cls.names()
        fields = canonical({str(key): value for key, value in given.items()}, known)
        return {key: value for key, value in fields.items() if value is not None or key not in known}


class When(Format):
    any_: Optional[list[When]] = Field(None, alias="any", description="Holds if one of these does.")
    all_: Optional[list[When]] = Field(None, alias="all", description="Holds if each of these does.")
    not_: Optional[When] = Field(None, alias="not", description="Holds if this does not.")
    flag: Optional[Name] = Field(None, description="Holds if an earlier handoff raised this flag.")
    mentions: Optional[Words] = Field(None, description="Holds if the task has one of these words or phrases.")
    confirm: Optional[Name] = Field(None, description="With mentions: a worker must also raise this flag.")

    @model_validator(mode="after")
    def _one_test(self) -> When:
        tests = [test for test in (self.any_, self.all_, self.not_, self.flag, self.mentions) if test is not None]
        if len(tests) != 1 or not tests[0]:
            raise ValueError("a condition takes exactly one of any, all, not, flag and mentions, and not an empty one")
        if self.confirm and not self.mentions:
            raise ValueError("confirm goes only with mentions")
        return self


class GateFile(Format):
    run: str = Field("", description="A command that must exit with 0.")
    files: Words = Field([], description="Files that must exist.")
    review: bool = Field(False, description="A reviewer role must approve one commit.")
    timeout: int = Field(Gate.timeout, gt=0, description="Seconds that the command may take.")
    retries: int = Field(Gate.retries, ge=0, description="How often the work goes back after the gate fails.")
    junit: str = Field("", description="The JUnit XML file in which the command reports each test.")

    @model_validator(mode="after")
    def _checks_something(self) -> GateFile:
        if not (self.run or self.files or self.review):
            raise ValueError("a gate needs run, files or review")
        return self


GateOrCommand = Annotated[GateFile, BeforeValidator(lambda gate: {"run": gate} if isinstance(gate, str) else gate)]


class StepFile(Format):
    id: Word = Field(description="The step's name.", json_schema_extra={"pattern": f"^{STEP_ID}$"})
    role: str = Field("", description="Who does it. Needed unless each names a step.")
    do: str = Field("", description="What the worker is asked to do.")
    after: Words = Field([], description="The steps that it waits for, and whose handoffs it gets.")
    when: Optional[When] = Field(None, description="The step is skipped unless this holds.")
    skip_reason: str = Field("", description="What the report says if it is skipped.")
    returns: Words = Field([], description=f"What its handoff gives: {', '.join(RETURNS)}.")
    report: bool = Field(False, description="Its handoff is the report.")
    scratch: bool = Field(False, description="The worker gets a scratch folder.")
    each: str = Field("", description="One worker for each assignment of that step, or each share of `files`.")
    min_workers: int = Field(Step.min_workers, ge=0, description="With each: the fewest workers.")
    max_workers: int = Field(Step.max_workers, ge=1, description="With each: the most workers.")
    claim: bool = Field(False, description="With each: peers claim the assignments, and message each other.")
    owns: Words = Field([], description="Patterns of the files that it may write.")
    gates: Words = Field([], description="The gates that must pass before it is done.")
    proof: Annotated[Literal["", "red", "green"], BeforeValidator(_folded)] = Field(
        "", description="red: the engine must see its new tests fail. green: it must see them pass, and the suite."
    )

    @field_validator("owns")
    @classmethod
    def _patterns(cls, patterns: list[str]) -> list[str]:
        for problem in filter(None, map(ownership.problem, patterns)):
            raise ValueError(problem)
        return patterns

    @field_validator("id")
    @classmethod
    def _usable(cls, name: str) -> str:
        if not re.fullmatch(STEP_ID, name):
            raise ValueError(f'"{name}" must be letters, digits, - and _, and start with a letter or a digit')
        if name == PROBE_STEP:
            raise ValueError(f'"{name}" is kept for the skill probe')
        return name

    @field_validator("returns")
    @classmethod
    def _known(cls, returns: list[str]) -> list[str]:
        for name in returns:
            if name not in RETURNS:
                raise ValueError(f'"{name}" is not one of {", ".join(RETURNS)}')
        return returns

    @model_validator(mode="after")
    def _consistent(self) -> StepFile:
        if not self.role and self.each in ("", EACH_FILES):
            raise ValueError("role is needed, unless each names a step")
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
    roles: Words = Field(description="The members, at least two.")
    lead: str = Field("", description="The member that coordinates.")
    size: Union[int, str] = Field("", description="Informational.")
    repos: Words = Field([], description="Informational.")
    mode: Annotated[Literal["in-process"], BeforeValidator(_folded)] = Field("in-process", description="How it runs.")
    plan_approval: bool = Field(False, description="Plans are approved before work starts.")
    workspace: str = Field("", description="The working folder, relative to the mission repo, else the project.")
    when_to_use: Union[str, list[str]] = Field("", description="Informational.")
    topology: Topology = Field("leader-worker", description="What makes the steps of a recipe that has none.")
    steps: list[StepFile] = Field([], description="The workflow.")
    on_demand: Words = Field([], description="Members that start only when a step or an assignment needs them.")
    gates: dict[str, GateOrCommand] = Field({}, description="The gates that steps may name.")
    title: str = Field("", description="The report's heading.")
    task_name: Name = Field("task", description="What briefs and messages call the task.")
    needs_branch: bool = Field(False, description="The run does not start on main or master unasked.")
    read_only: bool = Field(False, description="No worker writes to the project, whatever its role's tools.")
    about: Annotated[Literal["", "changes", "files"], BeforeValidator(_folded)] = Field(
        "", description="The subject that code works out from the task."
    )
    offer: bool = Field(False, description="After the report, ask whether to file the follow-ups and make the fixes.")
    run_tests: bool = Field(False, description="The last writer is held until the project's tests pass.")
    own_roles: bool = Field(False, description="In a built-in recipe: mission and global roles replace its own.")


class MemberFile(Format):
    agentId: str = Field("", description="The member's id. Without any @team, it may name a role of the catalog.")
    name: str = Field("", description="The member's name in the run. It may name a role of the catalog.")
    agentType: AgentType = Field("worker", description="The first three coordinate, and a reviewer may satisfy gates.")
    model: str = Field("", description="opus, sonnet, haiku, inherit or a full id.")
    prompt: str = Field("", description="The member's instructions. Needed unless the catalog has its role.")
    color: str = Field("", description="The worker's colour.")
    planModeRequired: bool = Field(False, strict=True, description="Its plan is approved before it works.")
    cwd: str = Field("", description="The folder that it works in.")
    backendType: str = Field("", description="Informational: the client picks the backend.")
    after: Optional[Words] = Field(None, description="In a pipeline: the members that it follows.")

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
        return (self.name or self.bare_id).removeprefix("team:")


class TeamFile(Format):
    """A team in .claude/teams/NAME.json."""

    model_config = ConfigDict(title="bee-team JSON team")

    schema_: str = Field("", alias="$schema", description="For editors.")
    name: Name = Field(description="What the team is run by.")
    description: str = Field("", description="What the team does, in a line.")
    leadAgentId: str = Field("", description="The member that leads.")
    createdAt: Union[int, float, str] = Field("", description="Informational.")
    topology: Topology = Field("leader-worker", description="What makes the steps.")
    members: list[MemberFile] = Field(description="At least two.")
