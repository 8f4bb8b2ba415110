"""What the Claude Code that runs this command can do, read from the environment that it gives us."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

TEAMS_FLAG = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"
TASKS_FLAG = "CLAUDE_CODE_ENABLE_TODO_TOOLS"
_TASKS_BEHIND_FLAG = (2, 1, 233)


@dataclass(frozen=True)
class Client:
    version: tuple[int, ...]  # empty if unknown, which is taken for the current client
    headless: bool
    teams_flag: bool
    tasks_flag: bool

    def before(self, version: tuple[int, ...]) -> bool:
        return bool(self.version) and self.version < version

    @property
    def forms_teams(self) -> bool:
        return self.teams_flag and not self.headless

    @property
    def task_tools(self) -> bool:
        return self.tasks_flag or (self.before(_TASKS_BEHIND_FLAG) and not self.headless)


def _on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("1", "true", "yes", "on")


def detect() -> Client:
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    return Client(
        version=tuple(map(int, version.groups())) if version else (),
        headless=os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"),
        teams_flag=_on(TEAMS_FLAG),
        tasks_flag=_on(TASKS_FLAG),
    )
