"""Where roles and recipes are found, in the order of precedence."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from beeteam.errors import Refusal
from beeteam.store import config

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the plugin's other folders inside the package: see pyproject.toml.
FROM_WHEEL = (_PACKAGE / "bundled").is_dir()
PLUGIN_ROOT = _PACKAGE / "bundled" if FROM_WHEEL else _PACKAGE.parent
ORCHESTRATOR = "orchestrator"
OWN_FOLDERS = (".bee", ".bnerd")
IN_OWN_FOLDER = ("team.md", "config.json")
MAX_DEPTH = 12


@dataclass(frozen=True)
class Source:
    """A file or folder of recipes or roles, with where it comes from and how far it is trusted."""

    path: Path
    origin: Literal["built-in", "mission", "global", "project", "user"]
    trusted: bool  # its gates run without asking
    needs_approval: bool = False  # to replace a built-in, since a pull request can change it


def mission_repo(root: Path) -> Path | None:
    """Returns the folder that holds `orchestrator/`: the config's, else the nearest at or above `root`."""
    mission = _mission(root)
    return mission.path.parent if mission else None


def role_files(root: Path) -> list[Source]:
    """Returns every role's file, in the order of precedence."""
    client_home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    of_client = [Source(root / ".claude", "project", trusted=False), Source(client_home, "user", trusted=True)]
    files: list[Source] = []
    for base in [*_bases(root), *of_client]:
        folder = "roles" if base.origin in ("built-in", "mission") else "agents"
        files += [replace(base, path=path) for path in markdown_files(base.path / folder)]
    return _once(files)


def recipe_files(root: Path) -> list[Source]:
    """Returns every Markdown recipe in the order of precedence, and then the project's JSON teams."""
    files: list[Source] = []
    for base in _bases(root):
        for folder in _children(base.path / "teams"):
            files += [replace(base, path=path) for path in recipe_files_in(folder) if path.suffix.lower() == ".md"]
    for child in _children(root / ".claude/teams"):
        paths = recipe_files_in(child) or [child]
        files += [Source(path, "project", trusted=False) for path in paths if path.suffix.lower() == ".json"]
    return _once(files)


def recipe_files_in(folder: Path) -> list[Path]:
    """Returns the team.md and the config.json in a recipe's own folder, in that order."""
    return [path for name in IN_OWN_FOLDER for path in _children(folder) if path.name.lower() == name]


def agent_folders(root: Path) -> list[Path]:
    """Returns the project's own folders of agent files."""
    return [root / name / "agents" for name in (*OWN_FOLDERS, ".claude")]


def markdown_files(folder: Path) -> Iterator[Path]:
    """Yields the Markdown files level by level, so that a file wins over one in a subfolder.

    Links are followed, but never back up the tree.
    """
    start = real(folder)
    seen = {start, *start.parents}
    if os.path.islink(folder) and start in real(folder.parent).parents:
        return
    level = [folder]
    for _ in range(MAX_DEPTH):
        paths = [path for parent in level for path in _children(parent)]
        level = []
        for path in paths:
            if not os.path.isdir(path):
                if path.suffix.lower() == ".md":
                    yield path
            elif real(path) not in seen:
                seen.add(real(path))
                level.append(path)


def real(path: Path) -> Path:
    """Resolves the path's links. Unlike `Path.resolve`, it does not raise on a loop of them."""
    return Path(os.path.realpath(path))


def _bases(root: Path) -> list[Source]:
    bases = [Source(PLUGIN_ROOT / "recipes", "built-in", trusted=True)]
    mission = _mission(root)
    if mission:
        bases.append(mission)
    bases += [Source(Path.home() / name, "global", trusted=True) for name in OWN_FOLDERS]
    bases += [Source(root / name, "project", trusted=False) for name in OWN_FOLDERS]
    return bases


def _mission(root: Path) -> Source | None:
    root = real(root)
    named = _configured_mission(root)
    if named:
        for folder in (named / ORCHESTRATOR, named):
            if folder.name == ORCHESTRATOR and _is_orchestrator(folder):
                return Source(folder, "mission", trusted=False, needs_approval=_in_repository(root, folder))
    for repo in (root, *root.parents):
        folder = repo / ORCHESTRATOR
        if _is_orchestrator(folder):
            # The project may itself be the orchestrator folder, or hold what that links to.
            inside = any(real(folder / name).is_relative_to(root) for name in ("roles", "teams"))
            trusted = repo != root and not inside
            return Source(folder, "mission", trusted, needs_approval=_in_repository(root, folder))
    return None


def _in_repository(root: Path, orchestrator: Path) -> bool:
    """Returns whether the folder, or what it links to, lies in the project's checkout, which may start above `root`."""
    checkout = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
    places = [orchestrator, *(real(orchestrator / name) for name in ("roles", "teams"))]
    return any(place.is_relative_to(checkout) for place in places)


def _configured_mission(root: Path) -> Path | None:
    try:
        if not os.path.isfile(config.path(root)):
            return None
        named = config.load(root).teams.mission_repo
        if not named:
            return None
        return Path(os.path.normpath(root / os.path.expanduser(named)))
    except (Refusal, ValueError):
        return None


def _is_orchestrator(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("roles", "teams"))


def _children(folder: Path) -> list[Path]:
    """Lists the folder, without the hidden files that editors and macOS put there."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    except OSError:
        return []


def _once(sources: Iterable[Source]) -> list[Source]:
    by_real_path: dict[Path, Source] = {}
    for source in sources:
        by_real_path.setdefault(real(source.path), source)
    return list(by_real_path.values())
