"""Finds the command of a JavaScript package, or of all the packages of a workspace."""

from __future__ import annotations

from pathlib import Path

from beeteam.proof.folders import walk
from beeteam.proof.manifests.reading import field, section, text

_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# Each builds a package after those that it depends on, and goes on testing after a package that fails.
_IN_EACH_PACKAGE = {
    "npm": "npm run {} --workspaces --if-present",
    "pnpm": "pnpm -r --no-bail run {}",
    "yarn": "yarn workspaces foreach -A run {}",
    "yarn 1": "yarn workspaces run {}",
    "bun": "bun run --filter '*' {}",
}
_BUILD_EACH_PACKAGE = {"pnpm": "pnpm -r run build", "yarn": "yarn workspaces foreach -A --topological-dev run build"}


def command(root: Path, gate: str, above: list[Path]) -> str:
    """Returns the command for the gate, or "" if no package has a script for it."""
    name = gate.removesuffix("s")
    tool = package_manager(above)
    if _has_script(root, name):
        if name == "test" and tool != "bun":  # `bun test` is bun's own runner, not the script.
            return f"{tool} test"
        return f"{tool} run {name}"
    if not _is_workspace(root) or not any(_has_script(folder, name) for folder in _packages(root)):
        return ""
    if tool == "yarn" and "yarn lockfile v1" in text(root / "yarn.lock"):
        tool = "yarn 1"
    if name == "build" and tool in _BUILD_EACH_PACKAGE:
        return _BUILD_EACH_PACKAGE[tool]
    return _IN_EACH_PACKAGE[tool].format(name)


def package_manager(above: list[Path]) -> str:
    """Returns the one whose lock file lies in the nearest of those folders."""
    locks = {**_LOCKS, "pnpm-workspace.yaml": "pnpm"}
    return next((tool for folder in above for lock, tool in locks.items() if (folder / lock).exists()), "npm")


def _has_script(folder: Path, name: str) -> bool:
    script = section(folder / "package.json", "scripts").get(name)
    return isinstance(script, str) and bool(script.strip()) and "no test specified" not in script


def _is_workspace(root: Path) -> bool:
    return bool(field(root / "package.json", "workspaces")) or "packages:" in text(root / "pnpm-workspace.yaml")


def _packages(root: Path) -> list[Path]:
    return [folder for folder, names in walk(root) if "package.json" in names and "fixtures" not in folder.parts]
