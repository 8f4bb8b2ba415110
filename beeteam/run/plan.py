"""A recipe as one run sees it. It is stored with the run, so editing the recipe never changes a run under way."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

Condition = dict[str, Any]


@dataclass(frozen=True)
class Role:
    name: str
    description: str = ""
    prompt: str = ""
    tools: list[str] | None = None  # None stands for all of them
    skills: list[str] = field(default_factory=list)
    reviewer: bool = False


@dataclass(frozen=True)
class Step:
    id: str
    role: str
    do: str = ""
    after: list[str] = field(default_factory=list)
    when: Condition | None = None
    skip_reason: str = ""
    returns: list[str] = field(default_factory=list)
    report: bool = False
    scratch: bool = False


@dataclass(frozen=True)
class Plan:
    name: str
    steps: list[Step]
    roles: dict[str, Role]
    title: str = ""
    contract: str = ""
    task_name: str = "task"
    needs_branch: bool = False
    skills: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Plan:
        steps = [Step(**step) for step in stored["steps"]]
        roles = {name: Role(**role) for name, role in stored["roles"].items()}
        return cls(**{**stored, "steps": steps, "roles": roles})
