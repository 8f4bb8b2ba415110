"""Composer, Bundler, CocoaPods, Bower, Mix and vendor folders, which work from a plain clone."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack, paths_in

_FOLDERS = ("vendor", "vendor/*", ".bundle", "bower_components", "Pods")


class Vendored(Stack):
    manifests = ("composer.json", "composer.lock", "Gemfile", "Gemfile.lock", "Podfile", "mix.exs", "mix.lock")

    def clones(self, project: Project) -> dict[str, Path]:
        clones = project.ignored(*_FOLDERS, "composer.lock", "Gemfile.lock")
        if project.has("mix.exs"):
            clones.update(project.ignored("deps"))
        return clones

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        return paths_in(manifest, r"""(?:\bpath:|:path\s*=>|"url"\s*:)\s*["'](\.\./[^"'*]+)""")

    def hides_changes(self, folder: Path, project: Project) -> bool:
        # Composer's autoloader finds the project's classes from its own real path.
        return os.path.exists(folder / "composer/autoload_real.php")

    def dependencies(self, manifest: Path) -> object:
        if manifest.name != "composer.json":
            return manifest.read_bytes().split()
        try:
            content = json.loads(manifest.read_bytes())
            return [content.get(key) for key in ("require", "require-dev", "autoload", "autoload-dev")]
        except (ValueError, AttributeError):
            return None

    def installer(self, folder: Path, manifest: Path) -> str | None:
        if folder != manifest.parent or (folder / "vendor").is_symlink():
            return None
        if manifest.stem == "composer":
            return "composer install --no-interaction"
        if manifest.stem == "Gemfile" and (folder / "vendor/bundle").is_dir():  # Otherwise its gems are the user's.
            return "bundle install"
        return None
