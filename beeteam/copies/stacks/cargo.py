"""Cargo. It takes a build of the project for one of the copy if both use one target folder, so a copy gets its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.mirror import script_text
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, paths_in

_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")


class Cargo(Stack):
    manifests = ("Cargo.toml", "Cargo.lock")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored("Cargo.lock")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        return paths_in(manifest, r"""^[^#\n]*?\bpath\s*=\s*["'](\.\.[^"']*)""")

    def is_build_cache(self, folder: Path) -> bool:
        return os.path.exists(folder / ".rustc_info.json")

    def fit(self, copy: NewCopy) -> Fitted:
        if copy.project.has("Cargo.toml") and _names_target(copy.project.top / copy.project.prefix):
            return Fitted(dict.fromkeys(_VARIABLES, str(copy.mirror.notes / "target")))
        return Fitted()


def _names_target(root: Path) -> bool:
    """Whether the environment or cargo's config names a target folder."""
    homes = [Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")]
    homes += [folder / ".cargo" for folder in (root, *root.parents)]
    settings = "\n".join(script_text(home / name) for home in homes for name in ("config", "config.toml"))
    in_config = re.search(r"^[^#\n]*\b(target|build)-dir\s*=", settings, re.MULTILINE)
    return bool(in_config) or any(map(os.environ.get, _VARIABLES))
