"""uv. Its environment is a virtual one, which `uv run` changes whenever it is not as the lock file has it."""

from __future__ import annotations

import os
from pathlib import Path

from beeteam.copies.stacks import python_packages
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack
from beeteam.copies.stacks.venv import is_environment

# Unlike `uv sync`, it keeps the extras that the user has installed, and needs no other leave than `uv run` has.
SYNC = "uv run true"
_ENVIRONMENT = "UV_PROJECT_ENVIRONMENT"


class Uv(Stack):
    manifests = ("pyproject.toml", "uv.lock")

    def clones(self, project: Project) -> dict[str, Path]:
        clones = project.ignored("uv.lock")
        if os.environ.get(_ENVIRONMENT) and project.has("pyproject.toml"):
            environment = (project.top / project.prefix / os.environ[_ENVIRONMENT]).resolve()
            if is_environment(environment):
                clones[_place_of(environment, project)] = environment
        return clones

    def fit(self, copy: NewCopy) -> Fitted:
        if not copy.project.has("pyproject.toml"):
            return Fitted()
        if any(map(is_environment, copy.shared)):
            return Fitted({"UV_NO_SYNC": "1"})  # A sync would install the copy in the user's environment.
        named = copy.inherited.get(_ENVIRONMENT, "")
        if not Path(os.path.normpath(copy.root / named)).is_relative_to(copy.mirror.copy):
            return Fitted({_ENVIRONMENT: str(copy.root / ".venv")})
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        return python_packages.requirements(manifest)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        if (folder / "uv.lock").exists() and not (folder / ".venv").is_symlink():
            return SYNC
        return None


def _place_of(environment: Path, project: Project) -> str:
    if environment.is_relative_to(project.top):
        return str(environment.relative_to(project.top))
    return f"{project.prefix}.venv"
