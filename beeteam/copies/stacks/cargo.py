"""Cargo takes a build of the project for one of the copy if both use one target folder, so a copy gets its own."""

from __future__ import annotations

import os
import re
from pathlib import Path

from beeteam.copies.stacks.mirror import Mirror, script_text

_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")


def is_target(folder: Path) -> bool:
    return (folder / ".rustc_info.json").exists()


def own_target(mirror: Mirror, prefix: str) -> dict[str, str]:
    """The variables that override a target folder which the environment or cargo's config names."""
    root = mirror.project / prefix
    homes = [
        Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo"),
        *(f / ".cargo" for f in (root, *root.parents)),
    ]
    settings = "\n".join(script_text(home / name) for home in homes for name in ("config", "config.toml"))
    if any(map(os.environ.get, _VARIABLES)) or re.search(r"^[^#\n]*\b(target|build)-dir\s*=", settings, re.M):
        return dict.fromkeys(_VARIABLES, str(mirror.notes / "target"))
    return {}
