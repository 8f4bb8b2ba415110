"""What npm, pnpm and Yarn have in common: package.json, and packages that are installed from a folder."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_KINDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_SETTINGS = ("dependenciesMeta", "overrides", "resolutions", "pnpm", "workspaces")
_BY_PATH = re.compile(r"(?:file:|link:|portal:|(?=\.\.?/))(.+)")


def dependencies(manifest: Path) -> object:
    """Returns the part of a package.json that decides what is installed, or all of any other file."""
    if manifest.name != "package.json":
        return manifest.read_bytes().split()
    content = _read(manifest)
    return {key: content[key] for key in (*_KINDS, *_SETTINGS) if content.get(key)}


def by_path(manifest: Path) -> dict[str, Path]:
    """Returns the dependencies that a package.json names by their paths."""
    content = _read(manifest)
    paths = {}
    for section in (content.get(kind) for kind in (*_KINDS, "overrides", "resolutions")):
        if not isinstance(section, dict):
            continue
        for name, version in section.items():
            path = _BY_PATH.fullmatch(str(version))
            if path:
                paths[name] = manifest.parent / path[1]
    return paths


def linked_sources(node_modules: Path) -> Iterator[Path]:
    """Yields the source folders that the packages in a node_modules are links to."""
    for package in [*node_modules.glob("[!.@]*"), *node_modules.glob("@*/*")]:
        if package.is_symlink() and "node_modules" not in package.resolve().parts:
            yield package.resolve()


def renew(installed: Path, source: Path) -> None:
    """Brings a package that was installed as a duplicate of a source folder to the state of that folder.

    What the source lacks is its build output. That becomes a link, so a build in the copy reaches the package.
    """
    names = {entry.name for folder in (installed, source) for entry in folder.iterdir()} - {"node_modules", ".git"}
    for name in names:
        entry = installed / name
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        entry.unlink(missing_ok=True)
        if (source / name).is_symlink() or not (source / name).exists():
            entry.symlink_to(source / name)
        elif (source / name).is_dir():
            shutil.copytree(source / name, entry, symlinks=True, ignore=shutil.ignore_patterns("node_modules"))
        else:
            shutil.copy(source / name, entry)


def _read(manifest: Path) -> dict[str, Any]:
    try:
        content = json.loads(manifest.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}
