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
    path: Path
    origin: Literal["built-in", "mission", "global", "project", "user"]
    trusted: bool  # its gates run without asking
    needs_approval: bool = False  # to replace a built-in, since a pull request can change it


def mission_repo(root: Path) -> Path | None:
    """The folder that holds `orchestrator/`: the one that the config names, else the nearest at or above `root`."""
    mission = _mission(root)
    return mission.path.parent if mission else None


def role_files(root: Path) -> list[Source]:
    client_home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    folders = [
        replace(base, path=base.path / ("roles" if base.origin in ("built-in", "mission") else "agents"))
        for base in [*_bases(root), Source(root / ".claude", "project", False), Source(client_home, "user", True)]
    ]
    return _once(replace(folder, path=path) for folder in folders for path in markdown_files(folder.path))


def recipe_files(root: Path) -> list[Source]:
    recipes = [
        replace(base, path=path)
        for base in _bases(root)
        for folder in _children(base.path / "teams")
        for path in recipe_files_in(folder)
        if path.suffix.lower() == ".md"
    ]
    teams = [
        path
        for child in _children(root / ".claude/teams")
        for path in recipe_files_in(child) or [child]
        if path.suffix.lower() == ".json"
    ]
    return _once([*recipes, *(Source(path, "project", False) for path in teams)])


def recipe_files_in(folder: Path) -> list[Path]:
    """The files by which a folder that is named for a recipe holds it, Markdown first."""
    return [path for name in IN_OWN_FOLDER for path in _children(folder) if path.name.lower() == name]


def agent_folders(root: Path) -> list[Path]:
    """The project's own folders of agent files."""
    return [root / name / "agents" for name in (*OWN_FOLDERS, ".claude")]


def markdown_files(folder: Path) -> Iterator[Path]:
    """Level by level, so a file wins over one in a subfolder. Links are followed, but never back up the tree."""
    start = real(folder)
    seen = {start, *start.parents}
    level = [] if os.path.islink(folder) and start in real(folder.parent).parents else [folder]
    for _ in range(MAX_DEPTH):
        paths, level = [path for parent in level for path in _children(parent)], []
        for path in paths:
            if not os.path.isdir(path):
                if path.suffix.lower() == ".md":
                    yield path
            elif real(path) not in seen:
                seen.add(real(path))
                level.append(path)


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _bases(root: Path) -> list[Source]:
    mission = _mission(root)
    return [
        Source(PLUGIN_ROOT / "recipes", "built-in", True),
        *([mission] if mission else []),
        *(Source(Path.home() / name, "global", True) for name in OWN_FOLDERS),
        *(Source(root / name, "project", False) for name in OWN_FOLDERS),
    ]


def _mission(root: Path) -> Source | None:
    root = real(root)
    if named := _named(root):
        for folder in (named / ORCHESTRATOR, named):
            if folder.name == ORCHESTRATOR and _is_orchestrator(folder):
                return Source(folder, "mission", False, _in_repository(root, folder))
    for repo in (root, *root.parents):
        if _is_orchestrator(folder := repo / ORCHESTRATOR):
            # The project may itself be the orchestrator folder, or hold what that links to.
            inside = any(real(folder / name).is_relative_to(root) for name in ("roles", "teams"))
            return Source(folder, "mission", repo != root and not inside, _in_repository(root, folder))
    return None


def _in_repository(root: Path, orchestrator: Path) -> bool:
    """Whether the folder, or what it links to, lies in the project's checkout, which may start above `root`."""
    checkout = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
    places = [orchestrator, *(real(orchestrator / name) for name in ("roles", "teams"))]
    return any(place.is_relative_to(checkout) for place in places)


def _named(root: Path) -> Path | None:
    try:
        named = config.load(root).teams.mission_repo if os.path.isfile(config.path(root)) else None
        return Path(os.path.normpath(root / os.path.expanduser(named))) if named else None
    except (Refusal, ValueError):
        return None


def _is_orchestrator(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("roles", "teams"))


def _children(folder: Path) -> list[Path]:
    """Hidden names are left out: editors and macOS put their own files there."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    except OSError:
        return []


def _once(sources: Iterable[Source]) -> list[Source]:
    found: dict[Path, Source] = {}
    for source in sources:
        found.setdefault(real(source.path), source)
    return list(found.values())
