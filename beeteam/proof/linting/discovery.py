"""Finds a project's linters: its configured gates, or else what its pre-commit config and its manifests name."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from beeteam.proof import manifests
from beeteam.proof.folders import walk
from beeteam.proof.linting import pre_commit, tools
from beeteam.proof.linting.linter import Linter
from beeteam.proof.linting.tools import TOOLS, Tool
from beeteam.proof.manifests import node
from beeteam.proof.manifests.reading import text

# Of each row, the first script that a package has is run.
_SCRIPTS = (
    ("format", "fmt", "prettier", "format:check"),
    ("lint",),
    ("typecheck", "type-check", "check-types", "check:types", "tsc"),
)
_MANIFEST = re.compile(r"/(package\.json|tsconfig\.json|pyproject\.toml|setup\.cfg|go\.mod|Cargo\.toml)$")
_OF_A_TEST = re.compile(r"(^|/)(tests?|testdata|_*fixtures?_*)/")
_MYPY_CONFIGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_MYPY_KNOWS_ITS_FILES = re.compile(r"(?m)^\[(tool\.)?mypy\]\s*\n(?:(?!\[).*\n)*?(files|packages|modules)\s*=")


def of_gates(gates: Mapping[str, str]) -> list[Linter]:
    """Returns the linters for gates, which are given as commands by their names."""
    return [linter for name, command in gates.items() for linter in _of_line(name, command, command)]


def _of_line(name: str, command: str, line: str) -> list[Linter]:
    """`command` starts the shell line `line`. A formatter that only checks there is also run so that it writes."""
    writers = [Linter(command, writing, formats=True) for writing in tools.formatters_in(line)]
    return [*writers, Linter(command, formats=tools.formats(name, line) and not writers)]


def manifest_paths(root: Path) -> list[str]:
    """Returns the path of each package's manifest, so that `of_project` finds all of the project's linters."""
    paths = (str((folder / name).relative_to(root)) for folder, names in walk(root) for name in names)
    return [path for path in paths if _MANIFEST.search(path) and not _OF_A_TEST.search(path)]


def of_project(root: Path, paths: Iterable[str]) -> list[Linter]:
    """Returns the linters that the folders above those paths name. A tool is run from the nearest that names it."""
    folders = {".", *(str(folder) for path in paths for folder in PurePosixPath(path).parents)}
    linters = pre_commit.linters(root)
    hook_commands = [linter.command for linter in linters]
    for folder in sorted(folders, key=lambda folder: (folder != ".", folder)):
        for linter in _of_folder(root / folder, hook_commands):
            placed = dataclasses.replace(linter, folder="" if folder == "." else folder)
            linters = [_leaving(earlier, placed) for earlier in linters]
            linters.append(placed)
    return linters


def _leaving(outer: Linter, inner: Linter) -> Linter:
    """Returns the outer linter without the folder of the inner one, if both are the same tool."""
    below = f"{outer.folder}/" if outer.folder else ""
    if outer.command != inner.command or outer.folder == inner.folder or not inner.folder.startswith(below):
        return outer
    return dataclasses.replace(outer, skips=f"{outer.skips}|^{re.escape(inner.folder.removeprefix(below))}/")


def _of_folder(folder: Path, lines: list[str]) -> list[Linter]:
    """Returns the folder's linters. A tool that a script or one of the `lines` runs is not also run by itself."""
    scripts = manifests.package_scripts(folder)
    linters = []
    for names in _SCRIPTS:
        name = next((name for name in names if name in scripts), None)
        if name is None:
            continue
        command = f"{node.package_manager([folder, *folder.parents])} run {name}"
        linters += _of_line(name, command, scripts[name])
        lines = [*lines, scripts[name]]
    has_formatter = {tool.linter.wants for tool in TOOLS if tool.linter.formats and _is_run_by(tool, lines)}
    for tool in TOOLS:
        if _is_run_by(tool, lines) or not _is_named(tool, folder):
            continue
        if tool.linter.formats:
            if tool.linter.wants in has_formatter:
                continue
            has_formatter.add(tool.linter.wants)
        linters.append(_as_configured(tool, folder))
    return linters


def _is_run_by(tool: Tool, lines: list[str]) -> bool:
    return any(map(tool.spelling.search, lines))


def _is_named(tool: Tool, folder: Path) -> bool:
    files = ((path, pattern) for name, pattern in tool.named_in.items() for path in folder.glob(name))
    return any(re.search(pattern, text(path)) for path, pattern in files)


def _as_configured(tool: Tool, folder: Path) -> Linter:
    linter = dataclasses.replace(tool.linter, line=tools.line_of(tool, tool.linter.command))
    if linter.takes == "packages" and any(_MYPY_KNOWS_ITS_FILES.search(text(folder / name)) for name in _MYPY_CONFIGS):
        return dataclasses.replace(linter, takes="nothing")
    return linter
