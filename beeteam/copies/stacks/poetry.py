"""Poetry. It names its environment after the project's path, so a copy gets a clone of that as its .venv."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from beeteam.copies.stacks import python_packages
from beeteam.copies.stacks.mirror import script_text
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, matching

_IN_PROJECT = "POETRY_VIRTUALENVS_IN_PROJECT"
_SAMPLES = {"tests", "test", "fixtures", "examples"}  # Projects in these are not worth a call of Poetry each.
_ASK_SECONDS = 30


def is_poetry_project(folder: Path) -> bool:
    """Returns whether Poetry manages the project in that folder."""
    return (folder / "poetry.lock").exists() or "[tool.poetry" in script_text(folder / "pyproject.toml")


class Poetry(Stack):
    manifests = ("pyproject.toml", "poetry.lock")

    def clones(self, project: Project) -> dict[str, Path]:
        clones = project.ignored("poetry.lock", "poetry.toml")
        for folder in _projects(project):
            if (project.top / folder / ".venv").exists() and not _avoids_in_project(project.top / folder):
                continue
            original = environment(project.top / folder)
            if original:
                clones[os.path.join(folder, ".venv")] = original
        return clones

    def fit(self, copy: NewCopy) -> Fitted:
        folders = [copy.mirror.copy / folder for folder in _projects(copy.project)]
        if any(not copy.for_worker or _avoids_in_project(folder) for folder in folders):
            return Fitted({_IN_PROJECT: "true"})
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        return python_packages.requirements(manifest)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        if not shutil.which("poetry"):  # Then the environment is pip's, whatever the manifest was written for.
            return None
        if is_poetry_project(folder) and (folder / ".venv").is_dir() and not (folder / ".venv").is_symlink():
            return "poetry install --no-root"
        return None


def _projects(project: Project) -> list[str]:
    folders = map(os.path.dirname, matching(project.files, ["pyproject.toml"]))
    real = (folder for folder in folders if _SAMPLES.isdisjoint(f"{folder}/".removeprefix(project.prefix).split("/")))
    return [folder for folder in real if is_poetry_project(project.top / folder)]


@cache
def environment(folder: Path) -> Path | None:
    """Returns the virtual environment that Poetry uses there. Any other, such as conda's, is not cloned."""
    ask = ["poetry", "--no-plugins", "env", "info", "--path"]
    try:
        done = subprocess.run(ask, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    path = Path(os.fsdecode(done.stdout).strip())
    if path.is_absolute() and (path / "pyvenv.cfg").is_file():
        return path.resolve()
    return None


def _avoids_in_project(folder: Path) -> bool:
    """Whether a setting tells Poetry to pass over a .venv."""
    if _IN_PROJECT in os.environ:
        return os.environ[_IN_PROJECT].lower() not in ("true", "1")
    homes = [os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", Path.home() / "Library/Application Support"]
    settings = [folder / "poetry.toml", *(Path(home, "pypoetry/config.toml") for home in homes)]
    return any(re.search(r"in-project\s*=\s*false", script_text(file)) for file in settings)
