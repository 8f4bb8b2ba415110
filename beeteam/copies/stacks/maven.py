"""Maven. Its target folder keeps classes and reports whose sources are gone, so a copy builds anew each time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack, paths_in


class Maven(Stack):
    manifests = ("pom.xml",)

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored(".mvn", ".mvn/*", "maven-wrapper.jar")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        return paths_in(manifest, r"<(?:module|relativePath|systemPath)>\s*(?:\$\{[\w.]*basedir\}/)?(\.\./[^<\s]+)")
