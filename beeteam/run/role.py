"""A role: a prompt and its tools."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.names import WRITING_TOOLS
from beeteam.run.stored import stored


@stored()
@dataclass(frozen=True)
class Role:
    name: str
    description: str = ""
    prompt: str = ""
    # Rules in the client's syntax, with one pattern each: "Read", "Bash(git log:*)". None stands for all tools.
    tools: list[str] | None = None
    disallowed: list[str] = field(default_factory=list)
    permission: dict[str, list[str]] = field(default_factory=dict)  # rules under allow, ask and deny
    model: str = ""  # a family such as "opus"; empty to inherit
    skills: list[str] = field(default_factory=list)
    plans: bool = False  # permissionMode: plan
    reviewer: bool = False
    subagents: bool = False
    color: str = ""
    cwd: str = ""
    model_id: str = ""  # the full id, if the role gave one; `model` then holds its family
    effort: str = ""
    max_turns: int = 0  # 0 for no limit

    @property
    def can_write(self) -> bool:
        if self.tools is None:
            # Current clients have no MultiEdit, so it counts only where a role names it.
            tools = set(WRITING_TOOLS) - {"MultiEdit"}
        else:
            tools = {rule.partition("(")[0] for rule in self.tools}
        return any(tool in tools and tool not in self.disallowed for tool in WRITING_TOOLS)
