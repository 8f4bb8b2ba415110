"""Suggests permissions.allow rules from what workers had to wait for. It never adds one."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections import Counter
from pathlib import Path

from beeteam import shell
from beeteam.claude import team_folders
from beeteam.guard.identity import project_of_copy
from beeteam.names import COPIES, SHELL_TOOLS
from beeteam.run.events import UNREADABLE
from beeteam.run.events.registry import decode
from beeteam.run.events.workers import Seen
from beeteam.store import files, runs

_RECENT_RUNS = 10
_MAX_RULES = 5
_NOT_EXACT = re.compile(r"[*…()]")
_FILE_RULES = {"Read": "Read", "Edit": "Edit", "Write": "Edit"}


def suggest(root: Path) -> list[str]:
    """Returns the rules that would have spared workers a wait in recent runs, the most frequent first."""
    waits: Counter[str] = Counter()
    for folder, _ in runs.readable(runs.all_runs(root)[-_RECENT_RUNS:]):
        for event in folder.events():
            with contextlib.suppress(*UNREADABLE):
                seen = decode(event)
                if isinstance(seen, Seen):
                    waits.update(_rules(seen.facts.get("awaits_permission", "")))
    allowed = _allowed(root)
    return [rule for rule, _ in waits.most_common() if rule not in allowed][:_MAX_RULES]


def _rules(wait: str) -> list[str]:
    """Returns rules that allow what was asked and no more. A call that was cut short or has a wildcard gives none."""
    tool, _, subject = wait.partition(" ")
    if tool.startswith("mcp__") or tool == "WebSearch":
        return [tool]
    if tool in _FILE_RULES and subject.startswith("/"):
        return _file_rules(_FILE_RULES[tool], subject)
    if tool not in SHELL_TOOLS or not subject or _NOT_EXACT.search(subject):
        return []
    line = shell.Line(subject)  # The client checks each command of a compound line by itself.
    if line.opaque or len(line.commands) == 1:
        return [f"Bash({subject.strip()})"]
    return [f"Bash({shlex.join(command.words)})" for command in line.commands if command.words[:1] not in ([], ["cd"])]


def _file_rules(tool: str, file: str) -> list[str]:
    """Returns the rule for a file. A worker may get any copy, so a file in one gives a rule for all copies."""
    # In a rule, an absolute path starts with two slashes.
    project = project_of_copy(file)
    if project:
        return [f"{tool}(/{project}/{COPIES}/**)"]
    path, copies, _ = file.partition(f"/{COPIES}/")
    if _NOT_EXACT.search(path):
        return []
    if copies:
        return [f"{tool}(/{path}{copies}**)"]
    return [f"{tool}(/{path})"]


def _allowed(root: Path) -> set[str]:
    rules: set[str] = set()
    for path in (team_folders.client_home() / "settings.json", *(root / ".claude").glob("settings*.json")):
        try:
            rules.update(files.read_json(path)["permissions"]["allow"])
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return rules
