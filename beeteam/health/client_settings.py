"""Reads Claude Code's own settings, from its files and its command line. A hook imports this: standard library only."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.claude import processes
from beeteam.claude.team_folders import client_home

MANAGED_FOLDER = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")


class Source(NamedTuple):
    """One file or option that holds settings. It is `managed` if an organization sets it."""

    where: str
    managed: bool
    values: dict[str, Any]


class ClientSettings:
    """All sources of settings, except policies from a macOS profile or the Windows registry."""

    def __init__(self, project: Path) -> None:
        home = client_home()
        arguments = _client_arguments()
        drop_ins = sorted(MANAGED_FOLDER.glob("managed-settings.d/*.json"), reverse=True)
        policies = (home / "remote-settings.json", *drop_ins, MANAGED_FOLDER / "managed-settings.json")
        of_user = (project / ".claude/settings.local.json", project / ".claude/settings.json", home / "settings.json")
        # The source that wins comes first.
        self._sources = [
            *(Source(str(path), True, _read(path)) for path in policies),
            *(Source(where, True, values) for where, values in _option_values(arguments, "--managed-settings")),
            *(Source(where, False, values) for where, values in _option_values(arguments, "--settings")),
            *(Source(str(path), False, _read(path)) for path in of_user),
        ]

    def turned_on(self, *keys: str, managed_only: bool = False) -> Source | None:
        """Returns the source that decides the setting at this path of keys, if it sets it to true."""
        for source in self._sources:
            value: Any = source.values
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None and (source.managed or not managed_only):
                return source if value is True else None
        return None

    def has_hook(self, event: str) -> bool:
        """Returns whether any source has a hook for the event. Those of plugins are not seen."""
        tables = (source.values.get("hooks") for source in self._sources)
        return any(isinstance(table, dict) and table.get(event) for table in tables)


def _client_arguments() -> str:
    """Returns the options of the client that we run in, as one line. Empty in a plain terminal."""
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdigit():
        return ""
    return processes.command_line(int(pid)).partition(" -- ")[0]


def _option_values(arguments: str, option: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the source and the settings of each use of the option.

    Its value is JSON, or a file's name that reaches to the next option.
    """
    for match in re.finditer(rf" {option}[= ]\s*", arguments):
        rest = arguments[match.end() :]
        if rest.startswith("{"):
            yield f"the client's {option} option", _parse(rest)
        else:
            path = Path(rest.partition(" -")[0].strip())
            yield str(path), _read(path)


def _read(path: Path) -> dict[str, Any]:
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _parse(text: str) -> dict[str, Any]:
    """Returns the JSON object that the text starts with. The client itself reports settings that are broken."""
    try:
        values, _ = json.JSONDecoder().raw_decode(text.lstrip())
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
