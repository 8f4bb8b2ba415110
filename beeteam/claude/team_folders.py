"""Reads the client's team folders. Hooks use it outside any run, so it needs no library."""

from __future__ import annotations

import os
from pathlib import Path

from beeteam.names import LEAD
from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def client_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def teammates(session: str) -> list[str]:
    """Returns the members of this session's team. The folder outlives them, so alone it means nothing."""
    names = []
    for path in sorted(client_home().glob("teams/*/config.json")):
        try:
            team = files.read_json(path) or {}
        except ValueError:  # The client is writing it.
            continue
        if _is_led_by(team, session):
            names += [member["name"] for member in team.get("members", []) if member["name"] != LEAD]
    return names


def _is_led_by(team: dict[str, Any], session: str) -> bool:
    # /clear gives the session a new id, and keeps its process and its team.
    pid = str(team.get("leadProcess", {}).get("pid", ""))
    is_same_process = bool(pid) and pid == os.environ.get("CLAUDE_PID")
    return is_same_process or team.get("leadSessionId") == session
