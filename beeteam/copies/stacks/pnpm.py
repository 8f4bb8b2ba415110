"""pnpm. Its programs and its notes hold absolute paths, and it installs some workspace packages as duplicates."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import yaml

from beeteam.copies.stacks import node
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, paths_in

_WITH_PATHS = (
    ".modules.yaml",
    ".pnpm-workspace-state*.json",
    ".pnpm/node_modules/.bin/*",
    ".pnpm/*/node_modules/*/node_modules/.bin/*",
    ".pnpm/*/node_modules/@*/*/node_modules/.bin/*",
)


class Pnpm(Stack):
    manifests = ("package.json", "pnpm-lock.yaml", "pnpm-workspace.yaml")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored("pnpm-lock.yaml")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        if manifest.name == "pnpm-workspace.yaml":
            yield from paths_in(manifest, r"""(?:-\s+["']?|link:|file:)(\.\./[^\s"'*]+)""")

    def hides_changes(self, folder: Path, project: Project) -> bool:
        return any(source.is_relative_to(project.top) for _, source in _injected(folder))

    def fit(self, copy: NewCopy) -> Fitted:
        for folder in (clone for clone in copy.clones if (clone / ".modules.yaml").is_file()):
            files = (file for pattern in _WITH_PATHS for file in folder.glob(pattern))
            copy.mirror.relocate(file for file in files if file.parent.resolve().is_relative_to(folder))
            for installed, source in _injected(folder):
                if installed.is_relative_to(folder) and source.is_relative_to(copy.mirror.copy):
                    node.renew(installed, source)
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        return node.dependencies(manifest)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        if (folder / "pnpm-lock.yaml").exists() and not (folder / "node_modules").is_symlink():
            return "pnpm install --no-frozen-lockfile"
        return None


def _injected(node_modules: Path) -> Iterator[tuple[Path, Path]]:
    """Yields each package that pnpm installed as a duplicate of a folder, with that folder."""
    if not any(node_modules.glob(".pnpm/*file+*")):  # Its notes are long, and slow to read.
        return
    try:
        injected = yaml.safe_load((node_modules / ".modules.yaml").read_bytes())["injectedDeps"]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return
    for source, places in injected.items():
        for place in places:
            pair = (node_modules.parent / place).resolve(), (node_modules.parent / source).resolve()
            if all(map(Path.is_dir, pair)):
                yield pair
