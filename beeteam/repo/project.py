"""Finds the project, and asks git about it."""

from __future__ import annotations

import os
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.names import COPIES, COPY_NOTES, COPY_OF
from beeteam.repo.git import git as git
from beeteam.store import files

_AUTONOMOUS = ".bee/.autonomous-run-active"
_TEAM_SPAWNED = ".bee/.autonomous-team-spawned"
MANIFESTS = (
    "package.json pyproject.toml setup.py setup.cfg requirements.txt Pipfile Cargo.toml go.mod pom.xml build.gradle "
    "build.gradle.kts build.sbt Gemfile composer.json mix.exs rebar.config Package.swift pubspec.yaml deno.json "
    "CMakeLists.txt meson.build Makefile MODULE.bazel build.zig stack.yaml dune-project deps.edn project.clj "
    "Project.toml DESCRIPTION cpanfile *.sln *.csproj *.fsproj *.cabal *.xcodeproj *.tf"
)


def find_root(start: Path) -> Path:
    """Returns the nearest folder at or above `start` with `.bee` or `.git`, else the nearest with a manifest."""
    start = Path(f"{start.resolve()}/".partition(f"/{COPIES}/")[0])  # A worker's copy is no project of its own.
    for note in (folder / COPY_NOTES / COPY_OF for folder in start.parents):
        if os.path.isfile(note) and note.stat().st_uid == os.getuid():
            return Path(os.fsdecode(note.read_bytes()))
    home = Path.home().resolve()
    # The home folder has a .bee of its own, for the user's recipes.
    folders = [start, *(folder for folder in start.parents if folder != home)]
    for folder in folders:
        if (folder / ".git").exists() or (folder != home and (folder / ".bee").is_dir()):
            return folder
    return next((folder for folder in folders if _has_manifest(folder)), start)


def _has_manifest(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in MANIFESTS.split())


def require_project(root: Path) -> None:
    """Raises Refusal unless the folder has a manifest or is in a git repository."""
    if not _has_manifest(root) and git(root, "rev-parse", "--git-dir") is None:
        raise Refusal(
            f"{root} is not a project: it has neither a git repository nor a manifest such as package.json or "
            "pyproject.toml. Start in your project's folder, or run: git init"
        )


def branch(root: Path) -> str:
    """Returns the name of the branch that is checked out, or "" if none is."""
    return (git(root, "symbolic-ref", "--quiet", "HEAD") or "").strip().removeprefix("refs/heads/")


def is_autonomous(root: Path) -> bool:
    """Tells whether the user's outer loop is running sessions that no one watches."""
    return (root / _AUTONOMOUS).exists()


def autonomous_team_used(root: Path) -> bool:
    """Tells whether this loop has had its team. A marker older than the loop's own is left from an earlier loop."""
    marker = root / _TEAM_SPAWNED
    return marker.exists() and marker.stat().st_mtime_ns >= (root / _AUTONOMOUS).stat().st_mtime_ns


def use_autonomous_team(root: Path, run: str) -> None:
    """Notes that the run is the one team that the user's outer loop may have."""
    files.replace(root / _TEAM_SPAWNED, f"{run}\n".encode())
