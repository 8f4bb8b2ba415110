"""A recipe as one run sees it. It is stored with the run, so editing the recipe never changes a run under way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from beeteam.run.role import Role
from beeteam.run.scope import Scope
from beeteam.run.stored import by_name, list_of, one, stored

Condition = dict[str, Any]
EACH_FILES = "files"  # `each: files` makes one worker for each share of the subject's files
# What a step can ask of its handoff. The first five must then be given.
REQUIRED_RETURNS = ("root_cause", "repro", "findings", "verdict", "assignments")
RETURNS = (*REQUIRED_RETURNS, "document", "timeline", "hypotheses", "check", "tried", "sweep")
# What `when: {outcome: ...}` can ask about an earlier step: its state, its verdict, or what the engine found.
OUTCOMES = (
    *("done", "failed", "skipped", "fixes_required", "no_fixes_needed"),
    *("proved", "gap", "regression", "reproduced", "unproved", "unrunnable", "conflict", "disputed"),
    *("broken", "untested", "already_mended"),
)
# How often a step is done again for each built-in cause, unless its `repeat` says otherwise: a writer after a
# review's findings, a plan after its rejection, a peer after messages that came while it worked, a test
# writer after its frozen test is disputed, and a sweep's author after a question about what it shows.
DEFAULT_REPEATS = {"review": 2, "plan": 2, "messages": 2, "dispute": 2, "sweep": 3}


@stored()
@dataclass(frozen=True)
class Gate:
    """A command that must pass, files that must exist, or a reviewer's approval of one commit."""

    run: str = ""
    files: list[str] = field(default_factory=list)
    review: bool = False
    timeout: int = 600
    retries: int = 3
    junit: str = ""  # the file in which the command reports each test
    is_projects: bool = False  # The config or the manifest gave it, and not the recipe.


@stored(renamed={"cause": "for"})
@dataclass(frozen=True)
class Repeat:
    """When a step is done again, and how often at most."""

    times: int
    after: list[str] = field(default_factory=list)  # later steps; once they have settled, `when` is judged
    when: Condition | None = None
    cause: str = ""  # in place of `after`: one of DEFAULT_REPEATS, whose bound this sets


@stored(renamed={"action": "run"}, repeat=list_of(Repeat))
@dataclass(frozen=True)
class Step:
    id: str
    role: str = ""  # may be empty with `each`: the assignments then name the roles
    do: str = ""
    after: list[str] = field(default_factory=list)  # with `each`, this holds the step that assigns
    when: Condition | None = None
    skip_reason: str = ""
    returns: list[str] = field(default_factory=list)
    report: bool = False
    scratch: bool = False
    each: str = ""  # one worker for each assignment of that step
    min_workers: int = 0
    max_workers: int = 12
    claim: bool = False  # with `each`: peers claim the assignments, and message each other
    owns: list[str] = field(default_factory=list)
    gates: list[str] = field(default_factory=list)
    proof: str = ""  # red: its new tests must fail. green: they must pass, and the suite too.
    over: str = ""  # with `each`: "findings" makes a worker for each of that step's findings, not its assignments
    split: bool = False  # if the change is too large for one reader, each share of it gets a worker
    action: str = ""  # one of actions.ACTIONS, which the engine runs with no model
    copy: bool = False  # its worker works in a disposable copy of the project
    blind: bool = False  # its worker gets the patch, but no handoff of an earlier step
    once: bool = False  # a repeat of an earlier step does not run it again
    per_bug: bool = False  # in a run about several bugs, each bug gets its own step
    merges: bool = False  # it only merges findings, so a session starts no worker when there is nothing to merge
    repeat: list[Repeat] = field(default_factory=list)
    # The engine sets these on the steps that it makes itself.
    judges: str = ""  # the step whose plan it approves or rejects
    parent: str = ""
    task: str = ""
    files: list[str] = field(default_factory=list)
    lane: str = ""  # the bug that it belongs to, in a run about several

    @property
    def solves(self) -> bool:
        """Whether its worker owes a check and a patch, and so writes the candidate that its lane judges."""
        return "check" in self.returns


@stored(
    renamed={"scope": "subject", "coordinator": "lead"},
    steps=list_of(Step),
    roles=by_name(Role),
    gates=by_name(Gate),
    scope=one(Scope),
)
@dataclass(frozen=True)
class ResolvedRecipe:
    name: str
    steps: list[Step]
    roles: dict[str, Role]
    title: str = ""
    contract: str = ""
    task_name: str = "task"
    needs_branch: bool = False
    read_only: bool = False  # no worker writes to the project, whatever its role's tools
    about: str = ""  # "changes", "files" or "bugs": code then works out the scope from the task
    scope: Scope = field(default_factory=Scope)
    coordinator: str = ""  # the role that coordinates, and gets no assignment
    on_demand: list[str] = field(default_factory=list)
    plan_approval: bool = False
    offer: bool = False  # after the report, ask whether to file the follow-ups and make the fixes
    run_tests: bool = False  # the project's suite is a general gate, if it has one
    general_gates: list[str] = field(default_factory=list)  # those that no step names, which hold for all writers
    gates: dict[str, Gate] = field(default_factory=dict)
    workspace: str = ""  # absolute; empty for the project itself
    repos: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for the user, when the run starts
    trusted: bool = True  # False if the recipe came with the repository
    skills: dict[str, str] = field(default_factory=dict)  # the plugin's own, for every worker
    role_skills: dict[str, str] = field(default_factory=dict)  # the text of each other skill that a role names
    quick: list[str] = field(default_factory=list)  # the workers' steps that --quick keeps
    copy_tools: list[str] = field(default_factory=list)  # what a worker may use in a copy, besides its role's tools

    def base(self, root: Path) -> Path:
        """Returns the folder that workers work in, and that their paths start from."""
        return Path(self.workspace) if self.workspace else root

    @property
    def on_change(self) -> bool:
        """Whether the run is about a change that the user already has."""
        return self.about == "changes"

    @property
    def has_solver(self) -> bool:
        return any(step.solves for step in self.steps)

    def has_workers(self, forced: Mapping[str, bool]) -> bool:
        """Returns whether any step that the user has not turned off is a model's."""
        return any(forced.get(step.id, True) for step in self.steps if not step.action)

    @property
    def proves_change(self) -> bool:
        return self.on_change and any(step.action == "change" for step in self.steps)

    @property
    def proves_patches(self) -> bool:
        """Whether the engine may have to show that the suite loses nothing by a patch, or by the user's change."""
        if self.proves_change:
            return True
        if not any(step.action == "checks" for step in self.steps):
            return False
        finds_a_cause = any(step.copy and "root_cause" in step.returns for step in self.steps)
        return self.has_solver or self.about == "bugs" or (finds_a_cause and not self.on_change)

    @property
    def may_write(self) -> bool:
        in_project = any(not (step.copy or step.action) for step in self.steps)
        return not self.read_only and in_project and any(role.can_write for role in self.roles.values())

    @property
    def needs_snapshots(self) -> bool:
        return any(step.copy or step.action for step in self.steps)

    @property
    def assignable(self) -> list[str]:
        """The roles that an assignment may name."""
        return [name for name in self.roles if name != self.coordinator]
