"""Go. Its caches go by content, so a copy needs only the workspace file and the modules that are named by path."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack, paths_in


class Go(Stack):
    manifests = ("go.mod", "go.sum", "go.work")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored("go.work", "go.work.sum")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        yield from paths_in(manifest, r'(?:=>|^\s*use|^)[ \t]*"?(\.\.?/[^\s"]+)')
        if manifest.name == "go.mod":  # Go looks upwards for a workspace, also beyond the repository.
            workspaces = (folder / "go.work" for folder in manifest.parents)
            workspace = next(filter(Path.is_file, workspaces), None)
            if workspace:
                yield workspace
                yield from self.path_dependencies(workspace)
