"""/team:update: forgets what was learned about the client, or declines teams."""

from __future__ import annotations

from pathlib import Path

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.claude import client
from beeteam.store import config

_PROBE_AGAIN = "The next team run probes the skills again."


def update(root: Path, *, disable: bool) -> str:
    """Returns what to tell the user."""
    found = client.detect()
    if disable:
        config.update(root, status="declined", declined_at_cc_version=found.label or None)
        return "Teams are declined for this project. --no-team runs on subagents, and /team:update enables teams again."
    # Loaded first, so that a broken config stops the command before CLAUDE.md is touched.
    method = config.load(root).teams.skill_bridge_method
    keys, told = _reset_skills(root, method, headless=found.headless)
    if found.before(client.FIRST_WITH_TEAMS):
        config.update(root, status="unavailable", **keys)
        return "\n".join([too_old(found), *(line for line in told if line != _PROBE_AGAIN)])
    config.update(root, status="enabled", declined_at_cc_version=None, **keys)
    version = f"Claude Code {found.label}" if found.version else "the version of Claude Code is unknown"
    flag = [] if found.teams_flag else [f"To get teammates, start Claude Code with: {client.TEAMS_FLAG}=1 claude"]
    return "\n".join([f"Teams are enabled ({version}).", *told, *flag])


def too_old(found: client.Client) -> str:
    first = ".".join(map(str, client.FIRST_WITH_TEAMS))
    return (
        f"Teams are unavailable: they need Claude Code {first} and this is {found.label}, so runs use subagents. "
        "Run claude update, then /team:update."
    )


def _reset_skills(root: Path, method: str, *, headless: bool) -> tuple[dict[str, str], list[str]]:
    """Refreshes an existing block. Returns the two skill keys, and the lines to tell."""
    sections, told, exists = all_excerpts(), [], False
    try:
        state = bridge.status(root, sections)
        exists = state != "absent"
        if state == "current":
            told.append("The skills block in CLAUDE.md is current.")
        elif exists and headless:
            told.append("The skills block in CLAUDE.md is stale. Run /team:update in an interactive session for that.")
        elif exists:
            bridge.write(root, sections)
            told.append("Refreshed the skills block in CLAUDE.md.")
    except bridge.Unsuitable as error:
        keys = {"skill_injection": "broken", "skill_bridge_method": "inline"}
        return keys, [str(error), "Briefs carry the skills inline from now on, and the team works as well."]
    except (bridge.BridgeError, OSError) as error:
        told.append(f"CLAUDE.md was left as it is: {error}")
    if method != "none":
        method = "claude-md" if exists else "auto"
    return {"skill_injection": "untested", "skill_bridge_method": method}, [*told, _PROBE_AGAIN]
