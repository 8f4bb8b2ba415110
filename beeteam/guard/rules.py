"""The types of `.bee/runs/.open/<run>.json`, which the engine writes and the guards read.

`typing` is slow to load, so the guards import this module only for the type checker.
"""

from __future__ import annotations

from typing import Any, TypedDict

Area = list[list[Any]]  # a [regular expression, include] pair for each pattern of one `owns` list


class Owner(TypedDict):
    worker: str
    step: str
    at_work: bool
    owns: Area


class CopyRules(TypedDict, total=False):
    """What the guards know of a worker's copy. A run of format 1 has none of these fields."""

    workdir: str  # the worker's copy of the project, or ""
    basedir: str  # a second copy, without the change under review, or ""
    shared: list[str]  # the dependency folders that the copies share with the project
    copy_env: dict[str, str]  # the variables with which the copy's code is what runs
    watched: bool  # the engine has messages for it, or waits to see whether a hook holds it


class WorkerRules(CopyRules):
    step: str
    team: str  # the name on the `Team:` line of its brief
    agent_id: str
    session: str  # only a teammate in tmux has one of its own
    transcripts: list[str]
    finished: bool
    awaits_permission: bool
    tools: list[str] | None  # None for all tools
    deny: list[str]
    ask: list[str]
    subagents: bool  # it may start read-only subagents
    writes: bool  # it may edit the project
    needs_plan: bool  # it may not write until its plan is approved
    owns: list[Area]
    scratch: str  # a folder in which it may always write, or ""


class DriverRules(TypedDict, total=False):
    """What the guards know of a run's driver. A run of format 1 lacks these fields until its next change."""

    driver: str  # "module", "lead" or "hand"
    hides_workers: bool  # their calls look like the lead's
    pid: int  # the lead's client, or 0
    suite: str  # the project's test command if the user has approved it, or ""
    takes_turns: bool  # a worker's test run waits for the others


class RunRules(DriverRules):
    format: int
    run: str
    session: str  # the lead's, or "" for a run that is driven by hand
    base: str  # the folder in which the run works
    has_writers: bool
    frozen: list[str]  # tests that were seen to fail, and that no worker may edit
    owners: list[Owner]
    lead_held: bool  # the lead may only relay, unless the user prompted its turn
    budget: int
    metered: list[str]  # the transcripts whose tokens count toward the budget
    workers: dict[str, WorkerRules]
