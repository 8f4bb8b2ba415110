"""What the session's transcript shows that its model has done."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from beeteam.guard import transcript
from beeteam.repo.git import git

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_TAIL = 32 << 20


def has_spoken(path: str) -> bool:
    """Tells whether there is a conversation to draft from."""
    return any(row.get("type") == "assistant" for row in transcript.rows(path, b'"assistant"', _TAIL))


def changed_files(root: Path, path: str) -> bool:
    """Tells whether the model edited a project file, or ran a command that names one with uncommitted changes."""
    commands = []
    for tool, arguments in _tool_calls(path):
        file = arguments.get("file_path") or arguments.get("notebook_path")
        if tool in _EDITING_TOOLS and (root / str(file)).resolve().is_relative_to(root.resolve()):
            return True
        if tool == "Bash":
            commands.append(str(arguments.get("command")))
    if not commands:
        return False
    uncommitted = git(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard") or ""
    all_commands = "\n".join(commands)
    return any(name in all_commands for name in uncommitted.split("\0") if name)


def _tool_calls(path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for row in transcript.rows(path, b'"tool_use"', _TAIL):
        for block in transcript.blocks(row):
            if block.get("type") == "tool_use":
                yield block["name"], block["input"]
