"""Gradle. It keeps the hashes of each task's inputs in .gradle, and its downloads in the user's home."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack, paths_in


class Gradle(Stack):
    manifests = ("build.gradle*", "settings.gradle*", "libs.versions.toml", "gradle.lockfile")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored("gradle-wrapper.jar")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        return paths_in(manifest, r"""\b(?:includeBuild|files?)[\s(]+["'](\.\./[^"']+)""")

    def is_build_cache(self, folder: Path) -> bool:
        return folder.name == ".gradle"
