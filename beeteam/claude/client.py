"""What the Claude Code that runs this command can do, read from the environment that it gives us."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

TEAMS_FLAG = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"
TASKS_FLAG = "CLAUDE_CODE_ENABLE_TODO_TOOLS"
FIRST_WITH_TEAMS = (2, 1, 32)
FIRST_WITHOUT_TEAM_CREATE = (2, 1, 178)
_TASKS_BEHIND_FLAG = (2, 1, 233)
_FIRST_WITH_MODULES = (2, 1, 287)


@dataclass(frozen=True)
class Client:
    version: tuple[int, ...]  # empty if unknown, which is taken for the current client
    headless: bool
    teams_flag: bool
    tasks_flag: bool
    agent_limit: int = 0  # how many subagents may run at once, if the environment says

    def before(self, version: tuple[int, ...]) -> bool:
        """Tells whether the client is known to be older than that version."""
        return bool(self.version) and self.version < version

    @property
    def label(self) -> str:
        return ".".join(map(str, self.version))

    @property
    def forms_teams(self) -> bool:
        return self.teams_flag and not self.headless

    @property
    def task_tools(self) -> bool:
        return self.tasks_flag or (self.before(_TASKS_BEHIND_FLAG) and not self.headless)


def _on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("1", "true", "yes", "on")


def _number(variable: str) -> int:
    value = os.environ.get(variable, "").strip()
    return int(value) if value.isdecimal() else 0


def _version() -> tuple[int, ...]:
    match = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    if not match:
        match = re.match(r"(\d+)\.(\d+)\.(\d+)", _ask_for_version())
    if not match:
        return ()
    return tuple(map(int, match.groups()))


def _ask_for_version() -> str:
    """Returns what `claude --version` prints, or "" if it cannot be run."""
    program = shutil.which(os.environ.get("CLAUDE_CODE_EXECPATH", "claude"))
    if not program:
        return ""
    try:
        done = subprocess.run([program, "--version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode("utf-8", "replace")


def detect() -> Client:
    """Describes the client. An older one or a plain terminal sets no version, so then the program is asked."""
    return Client(
        version=_version(),
        headless=os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"),
        teams_flag=_on(TEAMS_FLAG),
        tasks_flag=_on(TASKS_FLAG),
        agent_limit=_number("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS"),
    )


def driver_choice(configured: str, *, in_command: bool = True) -> tuple[str, str]:
    """Returns the driver that a run gets here, and if that is the lead, why. `configured` is agent_teams.driver.

    The module marks the processes that it starts, so a /team: command without that mark was not answered by it.
    Outside such a command, all that is known is whether the client is new enough.
    """
    if configured == "lead":
        return "lead", 'agent_teams.driver is "lead" in .bee/config.json.'
    if _on("BEE_MODULE"):
        return "module", ""
    host = detect()
    if host.before(_FIRST_WITH_MODULES):
        return "lead", f"Claude Code {host.label} loads no hooks modules. They need 2.1.287 or later."
    fault = os.environ.get("BEE_MODULE_FAULT")
    if fault:
        return "lead", f"This Claude Code lacks a call that the hooks module needs: {fault}"
    if not in_command:
        return "module", ""
    return "lead", (
        "The hooks module did not load. Managed settings such as allowManagedModsOnly can turn modules off, "
        "and `claude --debug` logs the reason."
    )
