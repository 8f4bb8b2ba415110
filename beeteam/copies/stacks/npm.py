"""npm, and the node_modules of any package manager. Its links are relative, so a clone of it leads to the copy."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from beeteam.copies.stacks import node
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, matching

# Tools write to these in node_modules, and what they hold was compiled from the project's code.
COMPILED = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_LOCKS = ("package-lock.json", "npm-shrinkwrap.json")


class Npm(Stack):
    manifests = ("package.json", *_LOCKS, "bun.lock", "bun.lockb")

    def clones(self, project: Project) -> dict[str, Path]:
        partly_tracked = project.originals(matching(project.folders, ["node_modules"]))
        return {**project.ignored("node_modules", *_LOCKS), **partly_tracked}

    def path_dependencies(self, manifest: Path) -> Iterable[Path]:
        if manifest.name != "package.json":
            return ()
        return node.by_path(manifest).values()

    def linked_dependencies(self, folder: Path) -> Iterable[Path]:
        if folder.name != "node_modules":
            return ()
        return node.linked_sources(folder)

    def hides_changes(self, folder: Path, project: Project) -> bool:
        return any(source.is_relative_to(project.top) for source in self.linked_dependencies(folder))

    def fit(self, copy: NewCopy) -> Fitted:
        folders = [clone for clone in copy.clones if clone.name == "node_modules"]
        for folder in folders:
            copy.mirror.relocate(folder.glob(".bin/*"))
        for manifest in matching(copy.project.files, ["package.json"]):
            _renew_duplicates(copy, copy.mirror.copy / manifest, folders)
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        return node.dependencies(manifest)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        if (folder / "node_modules").is_symlink():
            return None
        if any(folder.glob("bun.lock*")):
            return "bun install"
        if any((folder / name).exists() for name in (*_LOCKS, "node_modules/.package-lock.json")):
            return "npm install --no-audit --no-fund"
        return None


def _renew_duplicates(copy: NewCopy, manifest: Path, node_modules: list[Path]) -> None:
    """Brings the manifest's `file:` dependencies to the state of their sources in the copy."""
    above = [folder for folder in node_modules if folder.parent in manifest.parents]
    for name, source in node.by_path(manifest).items():
        for folder in above:
            if _is_duplicate(folder / name, source.resolve(), copy):
                node.renew(folder / name, source.resolve())


def _is_duplicate(installed: Path, source: Path, copy: NewCopy) -> bool:
    """Yarn 1, and npm with install-links, duplicate a `file:` dependency where the others link to it."""
    is_own_folder = installed.is_dir() and installed.resolve() == installed
    return is_own_folder and source.is_dir() and source.is_relative_to(copy.mirror.copy)
