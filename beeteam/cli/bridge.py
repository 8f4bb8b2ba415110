"""The commands that manage the skills block in CLAUDE.md."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.cli.selection import project_root
from beeteam.errors import Refusal
from beeteam.store import config

STATES = {
    "absent": "The skills block is absent from {path}. To add it: bee-team bridge write",
    "current": "The skills block in {path} is current.",
    "stale": "The skills block in {path} is stale. To refresh it: bee-team bridge write",
}


def write(options: Namespace) -> None:
    """Writes the skills block. If the file cannot take it, briefs carry the skills inline from now on."""
    root = project_root()
    try:
        written = bridge.write(root, all_excerpts())
    except bridge.Unsuitable as error:
        raise Refusal(f"{error}\n{_go_inline(root)}") from error
    except bridge.BridgeError as error:
        raise Refusal(str(error)) from error
    if written.changed:
        print(f"Wrote the skills block ({written.lines} lines) to {written.path}. To undo: bee-team bridge remove")
    else:
        print(STATES["current"].format(path=written.path))


def remove(options: Namespace) -> None:
    """Removes the skills block. A project that relied on it is probed again in its next run."""
    root = project_root()
    try:
        removed = bridge.remove(root)
    except bridge.BridgeError as error:
        raise Refusal(str(error)) from error
    path = bridge.target(root)
    if removed:
        print(f"Removed the skills block from {path}.")
    else:
        print(f"There is no skills block in {path}.")
    try:
        if config.load(root).teams.skill_bridge_method == "claude-md":
            config.update(root, skill_injection="untested", skill_bridge_method="auto")
            print("The next team run probes the skills again.")
    except (Refusal, OSError) as error:
        print(f"The config was left as it is: {error}", file=sys.stderr)


def status(options: Namespace) -> None:
    """Prints whether the skills block is absent, current or stale."""
    root = project_root()
    try:
        state = bridge.status(root, all_excerpts())
    except bridge.BridgeError as error:
        raise Refusal(str(error)) from error
    path = bridge.target(root)
    if options.json:
        print(json.dumps({"state": state, "path": str(path)}, indent=2))
    else:
        print(STATES[state].format(path=path))


def _go_inline(root: Path) -> str:
    """Switches the project to inline skills, and returns the sentence that tells the user how that went."""
    try:
        config.update(root, skill_injection="broken", skill_bridge_method="inline")
    except (Refusal, OSError) as error:
        return f"The switch to inline skills could not be stored: {error}"
    return "Briefs carry the skills inline instead, so teams work as well."
