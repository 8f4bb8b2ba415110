"""What a run knows of the Claude Code session that leads it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from beeteam.run.stored import stored

Backend = Literal["teammates", "subagents", "manual"]


@stored(renamed={"id": "session"})
@dataclass(frozen=True)
class Session:
    """The session that leads a run, and what its client can do. A run driven by hand has no session."""

    id: str = ""
    transcript: str = ""
    backend: Backend = "manual"
    headless: bool = False
    named_spawns: bool = True
    task_tools: bool = False
    makes_team: bool = False  # a client that has TeamCreate
    pid: int = 0
    why: str = ""  # why it has this backend, for the user
    taken: list[str] = field(default_factory=list)  # worker names that the session has used before
    driver: Literal["lead", "module"] = "lead"
    sandbox_folder: str = ""  # the temporary folder that its sandbox can write, or "" with the sandbox off
    hooks: list[str] = field(default_factory=list)  # the user's team hooks that a handoff waits for
    agent_limit: int = 0  # how many subagents the client runs at once, or 0 if that is not known


@dataclass
class Probe:
    name: str
    state: Literal["due", "running", "answered", "judged"] = "due"
    answer: str = ""  # right, wrong, or empty for none
    started: float = 0


@dataclass
class LeadState:
    """What the lead has been told, and has done."""

    repeats: int = 0  # blocks given since the lead last did what one said
    team: Literal["", "made", "deleted"] = ""
    tools_loaded: list[str] = field(default_factory=list)
    tasks: dict[str, dict[str, Any]] = field(default_factory=dict)  # the shared task list, by step
    tasks_offered: bool = False
    tasks_off: bool = False
