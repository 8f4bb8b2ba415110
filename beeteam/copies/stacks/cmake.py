"""CMake. A build folder holds the user's options, and absolute paths by which it would build the user's sources."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks.mirror import Mirror
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, paths_in

_CACHE = "CMakeCache.txt"
_SEEDED_FROM = ".bee-seeded-from"
_LONG_AGO = 1_000_000_000  # Older than any source, so that all is generated and built again.
_LOOKED_AT = 8192  # bytes, to tell text from what a compiler wrote


def build_folders(folder: Path) -> list[Path]:
    """Returns the configured build folders at or just below a folder: build, build/debug or out/build/debug."""
    for pattern in (_CACHE, f"*/{_CACHE}", f"build/*/{_CACHE}"):
        configured = sorted(cache.parent for cache in folder.glob(pattern))
        if configured:
            return configured
    return []


class CMake(Stack):
    manifests = ("CMakeLists.txt", "CMakePresets.json")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored("CMakeUserPresets.json")

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        return paths_in(manifest, r'(?i:add_subdirectory|include)\s*\(\s*"?(?:\$\{\w+_DIR\}/)?(\.\./[^\s")]+)')

    def is_build_cache(self, folder: Path) -> bool:
        return os.path.isdir(folder) and bool(build_folders(folder)) and not (folder / "CMakeLists.txt").exists()

    def fit(self, copy: NewCopy) -> Fitted:
        if not copy.project.has("CMakeLists.txt"):
            return Fitted()
        added = []
        for path in copy.project.absent:
            original = copy.project.top / path
            twin = copy.mirror.copy / path
            if self.is_build_cache(original) and not twin.is_symlink():
                for folder in build_folders(original):
                    _seed(copy.mirror, folder, twin / folder.relative_to(original))
                added.append(twin)
        return Fitted(added=added)


def _seed(mirror: Mirror, original: Path, twin: Path) -> None:
    """Gives the copy the user's configuration and downloads, and nothing that was compiled from the user's sources."""
    configuration = (original / _CACHE).read_bytes()
    if (twin / _SEEDED_FROM).is_file() and (twin / _SEEDED_FROM).read_bytes() == configuration:
        return
    shutil.rmtree(twin, ignore_errors=True)
    links = []
    for folder, folders, names in os.walk(original):
        (twin / os.path.relpath(folder, original)).mkdir(parents=True, exist_ok=True)
        for source in (Path(folder, name) for name in (*folders, *names)):
            path = source.relative_to(original)
            if source.is_symlink():
                (twin / path).symlink_to(source.readlink())
                links.append(os.path.relpath(twin / path, mirror.copy))
            elif source.is_file():
                _seed_file(mirror, source, twin / path, is_download=_is_download(path))
    mirror.mend_links(links)
    (twin / _SEEDED_FROM).write_bytes(configuration)


def _seed_file(mirror: Mirror, source: Path, target: Path, *, is_download: bool) -> None:
    if is_download:
        shutil.copyfile(source, target)
    else:
        with source.open("rb") as file:
            start = file.read(_LOOKED_AT)
            if b"\0" in start:
                return
            target.write_bytes(os.fsencode(mirror.rewrite(os.fsdecode(start + file.read()))))
    shutil.copymode(source, target)
    os.utime(target, (_LONG_AGO, _LONG_AGO))


def _is_download(path: Path) -> bool:
    """FetchContent and vcpkg put other projects' files into the build folder."""
    return path.parts[0] == "vcpkg_installed" or (path.parts[0] == "_deps" and path.parts[1].endswith("-src"))
