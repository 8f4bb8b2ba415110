"""Gives a copy a node_modules of links, in which the project's own packages are those of the copy."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.mirror import Mirror, children, script_text

# Tools write to these, and what they hold was compiled from the project's code.
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


def link_packages(mirror: Mirror, source: Path, target: Path) -> str:
    """Returns why the copy's code would not be what runs, or ""."""
    packages = dict(_packages(source))
    own = {name for name, folder in packages.items() if mirror.linked_code(folder)}
    # Node resolves imports from a package's real path, so one that imports the project's code must really be here.
    for name in _dependents(packages, own):
        shutil.copytree(packages[name], target / name, symlinks=True, dirs_exist_ok=True)
    for child, twin in children(source, target):
        if child.name == ".bin" and child.is_dir():
            _link_programs(mirror, child, twin)
        elif child.name.startswith("@") and child.is_dir():
            for package, link in children(child, twin):
                mirror.link(package, link)
        elif child.is_file():  # the package manager's notes, which it may rewrite
            shutil.copy2(child, twin)
        elif child.name not in _CACHES:
            mirror.link(child, twin)
    return _pnpm_problem(mirror, source / ".pnpm")


def _packages(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in [*folder.glob("[!.@]*"), *folder.glob("@*/*")]:
        yield str(path.relative_to(folder)), path


def _dependents(packages: dict[str, Path], own: set[str]) -> set[str]:
    """The installed packages that depend on the project's own, directly or through others."""
    if not own:
        return set()
    needs = {name: _needs(folder) for name, folder in packages.items() if not folder.is_symlink()}
    found = set(own)
    while more := {name for name, needed in needs.items() if name not in found and needed & found}:
        found |= more
    return found - own


def _needs(package: Path) -> set[str]:
    try:
        manifest = json.loads((package / "package.json").read_bytes())
    except (OSError, ValueError):
        return set()
    kinds = ("dependencies", "peerDependencies", "optionalDependencies")
    return {name for kind in kinds for name in manifest.get(kind) or ()}


def _link_programs(mirror: Mirror, source: Path, target: Path) -> None:
    """npm links each program by a relative path, and pnpm writes a script with absolute ones."""
    for program, twin in children(source, target):
        if program.is_symlink():
            twin.symlink_to(mirror.moved(os.readlink(program)))
        elif text := script_text(program):
            mirror.script(program, twin, mirror.rewrite(text))
        else:
            twin.symlink_to(program)


def _pnpm_problem(mirror: Mirror, store: Path) -> str:
    for installed in sorted(store.glob("*")):
        name, from_folder, path = installed.name.partition("file+")
        if from_folder and name.endswith("@") and (store.parent.parent / path.split("_")[0].replace("+", "/")).is_dir():
            return (
                f"pnpm installed {name[:-1]} as a copy of the project's files. Depend on it with workspace: or link:."
            )
        for name, package in _packages(installed / "node_modules"):
            if mirror.linked_code(package):
                return f"The installed package {installed.name} imports {name} from the project, and not from a copy."
    return ""
