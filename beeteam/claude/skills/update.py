"""/team:update: forgets what was learned about the client, or declines teams."""

from __future__ import annotations

from pathlib import Path

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.claude import client
from beeteam.store import config

_PROBE_AGAIN = "The next team run probes the skills again."


def update(root: Path, *, disable: bool) -> str:
    """Enables or declines teams in the config, and returns what to tell the user."""
    host = client.detect()
    if disable:
        config.update(root, status="declined", declined_at_cc_version=host.label or None)
        return "Teams are declined for this project. --no-team runs on subagents, and /team:update enables teams again."
    # Loaded first, so that a broken config stops the command before CLAUDE.md is touched.
    method = config.load(root).teams.skill_bridge_method
    keys, lines = _reset_skills(root, method, headless=host.headless)
    if host.before(client.FIRST_WITH_TEAMS):
        config.update(root, status="unavailable", **keys)
        return "\n".join([too_old(host), *(line for line in lines if line != _PROBE_AGAIN)])
    config.update(root, status="enabled", declined_at_cc_version=None, **keys)
    version = "the version of Claude Code is unknown"
    if host.version:
        version = f"Claude Code {host.label}"
    if not host.teams_flag:
        lines.append(f"To get teammates, start Claude Code with: {client.TEAMS_FLAG}=1 claude")
    return "\n".join([f"Teams are enabled ({version}).", *lines])


def too_old(host: client.Client) -> str:
    """Returns the message for a client that has no teams."""
    first = ".".join(map(str, client.FIRST_WITH_TEAMS))
    return (
        f"Teams are unavailable: they need Claude Code {first} and this is {host.label}, so runs use subagents. "
        "Run claude update, then /team:update."
    )


def _reset_skills(root: Path, method: str, *, headless: bool) -> tuple[dict[str, str], list[str]]:
    """Refreshes an existing block. Returns the two skill keys, and the lines to tell."""
    sections = all_excerpts()
    lines = []
    exists = False
    try:
        state = bridge.status(root, sections)
        exists = state != "absent"
        if state == "current":
            lines.append("The skills block in CLAUDE.md is current.")
        elif exists and headless:
            lines.append("The skills block in CLAUDE.md is stale. Run /team:update in an interactive session for that.")
        elif exists:
            bridge.write(root, sections)
            lines.append("Refreshed the skills block in CLAUDE.md.")
    except bridge.Unsuitable as error:
        keys = {"skill_injection": "broken", "skill_bridge_method": "inline"}
        return keys, [str(error), "Briefs carry the skills inline from now on, and the team works as well."]
    except (bridge.BridgeError, OSError) as error:
        lines.append(f"CLAUDE.md was left as it is: {error}")
    if method != "none":
        method = "claude-md" if exists else "auto"
    return {"skill_injection": "untested", "skill_bridge_method": method}, [*lines, _PROBE_AGAIN]
