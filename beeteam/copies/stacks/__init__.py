"""Lends a copy the project's dependencies, in such a way that the copy's own code is what runs."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape, glob
from pathlib import Path

from beeteam.copies.stacks import cargo, node, python
from beeteam.copies.stacks.mirror import Mirror, children
from beeteam.errors import Refusal

# Besides these, any folder that is a virtual environment.
_DEPENDENCIES = "node_modules vendor bower_components Pods .bundle .yarn .yarn/cache .yarn/unplugged vendor/bundle"
# Small ignored files that tools need, and may rewrite. Without go.work, go would use that of the project around it.
_COPIED = "go.work go.work.sum Cargo.lock .pnp.* _version.py *.egg-info .python-version"
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "GOWORK")


@dataclass(frozen=True)
class Lent:
    """Paths are from the top of the repository."""

    paths: list[str]  # all that was put into the copy
    shared: list[str]  # those that lead to the user's own files
    env: dict[str, str]
    problem: str


def lend(
    mirror: Mirror, prefix: str, files: Collection[str], share: Iterable[str], *, setup: bool, for_worker: bool
) -> Lent:
    """`files` are those of the copy. `share` has paths and glob patterns from the project's root, which is `prefix`."""
    folders = _folders(files)
    absent = _absent(mirror, folders, files)
    named = _named(mirror, prefix, share)
    found = [path for path in absent if _matches(path, _DEPENDENCIES) or python.is_venv(mirror.project / path)]
    found += [
        path for path in folders if path.rpartition("/")[2] == "node_modules" and (mirror.project / path).is_dir()
    ]
    copied = [path for path in absent if _matches(path, _COPIED)]
    copied += [path for path in named if cargo.is_target(mirror.project / path)]
    # Composer's autoloader finds the project's classes from its own real path.
    copied += [path for path in found if os.path.exists(mirror.project / path / "composer/autoload_real.php")]
    for path in dict.fromkeys(copied):
        _duplicate(mirror.project / path, mirror.copy / path)
    shared = sorted({*found, *named} - {*copied})
    problems = [_share(mirror, path) for path in shared]
    shared = [link for path in shared for link in _borrowed(mirror, path, folders, files)]
    for path in absent:
        _add_if_empty(mirror, path)

    env = _search_paths(mirror)
    if any(path.endswith("Cargo.toml") for path in files):
        env.update(cargo.own_target(mirror, prefix))
    if any(path.endswith(".py") for path in files):
        venvs = [mirror.project / path for path in shared if python.is_venv(mirror.project / path)]
        installed = python.Installed(mirror, prefix, venvs)
        env.update(installed.variables(env, always=not for_worker))
        if not setup:
            problems += [installed.stale_install(), python.missing_extensions(mirror, absent, prefix)]
    return Lent([*shared, *copied], shared, env, " ".join(filter(None, problems)))


def _folders(files: Iterable[str]) -> set[str]:
    found = {""}
    for folder in {path.rpartition("/")[0] for path in files}:
        while folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def _absent(mirror: Mirror, folders: set[str], files: Collection[str]) -> list[str]:
    """What the project has, and the copy lacks, in the folders that both have."""
    found: list[str] = []
    for folder in folders:
        if os.path.isdir(mirror.project / folder):
            under = f"{folder}/" if folder else ""
            paths = [under + name for name in os.listdir(mirror.project / folder)]
            found += [path for path in paths if path not in files and path not in folders]
    return sorted(found)


def _matches(path: str, patterns: str) -> bool:
    parts = path.split("/")
    return any(fnmatchcase("/".join(parts[-1 - pattern.count("/") :]), pattern) for pattern in patterns.split())


def _named(mirror: Mirror, prefix: str, share: Iterable[str]) -> list[str]:
    found: list[str] = []
    root = mirror.project / prefix
    for pattern in share:
        exact = Path(os.path.normpath(root / pattern))
        if exact == root or not exact.is_relative_to(mirror.project):
            raise Refusal(f'agent_teams.copies.share: "{pattern}" is not a file or folder inside the project.')
        matches = [str(exact)] if os.path.lexists(exact) else glob(f"{escape(str(root))}/{pattern}", recursive=True)
        found += [os.path.relpath(path, mirror.project) for path in matches]
    return [path for path in found if not {".git", ".bee"}.intersection(path.split("/"))]


def _duplicate(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    elif source.is_file():
        shutil.copy2(source, target)


def _add_if_empty(mirror: Mirror, path: str) -> None:
    """A snapshot holds no empty folder, yet code may count on one, as git does for a submodule that is not set up."""
    source = mirror.project / path
    if path == ".bee" or source.is_symlink() or os.path.lexists(mirror.copy / path):
        return
    if not any(names for _, _, names in os.walk(source)):
        for folder, _, _ in os.walk(source):
            os.mkdir(mirror.moved(folder))


def _share(mirror: Mirror, path: str) -> str:
    """Returns why the copy's code would not be what runs, or ""."""
    source, target = mirror.project / path, mirror.copy / path
    if Path(os.path.realpath(target)) != target:  # It is shared already, and writing here would reach the user's files.
        return ""
    if source.name == "node_modules" and source.is_dir():
        return node.link_packages(mirror, source, target)
    if python.is_venv(source):
        python.link_venv(mirror, source, target)
    elif not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(source)
    elif target.is_dir() and source.is_dir():  # Some of its files are tracked, and those stay the copy's own.
        for child, _ in children(source, target):
            _share(mirror, f"{path}/{child.name}")
    return ""


def _borrowed(mirror: Mirror, path: str, folders: set[str], files: Collection[str]) -> list[str]:
    """The shared path; or where the project tracks some of it, the parts that it does not."""
    if path in files:
        return []
    if path not in folders:
        return [path]
    inner = (f"{path}/{name}" for name in sorted(os.listdir(mirror.copy / path)))
    return [link for part in inner for link in _borrowed(mirror, part, folders, files)]


def _search_paths(mirror: Mirror) -> dict[str, str]:
    """The variables that lead into the project, turned towards the copy where it has the same folder."""
    env = {}
    for name in _SEARCH_PATHS:
        before = os.environ.get(name, "").split(os.pathsep)
        after = [moved if os.path.exists(moved := mirror.moved(entry)) else entry for entry in before]
        if after != before:
            env[name] = os.pathsep.join(after)
    return env
