"""Finds what a project depends on outside its repository, such as ../lib. A copy has it at the same relative path."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack, matching
from beeteam.copies.stacks.venv import is_environment

# A larger neighbour is shared, since it is more likely a store of data than a library.
MAX_BYTES = 1 << 30
MAX_FILES = 200_000


def find(project: Project, stacks: Sequence[Stack], links: Iterable[str], clones: Collection[Path]) -> list[Path]:
    """Returns the paths that the project's manifests, relative links and installs lead to, and what those need."""
    due = [*_declared(project.top, project.files, stacks), *_linked(project.top, links)]
    due += [path for clone in clones for stack in stacks for path in stack.linked_dependencies(clone)]
    neighbours: set[Path] = set()
    seen = set()
    while due:
        path = Path(os.path.normpath(due.pop()))
        if path in seen or not _is_beside(path, project.top):
            continue
        seen.add(path)
        neighbours.add(_repository_of(path, project.top))
        if path.is_dir():
            due += _declared(path, os.listdir(path), stacks)
        else:
            due += _declared(path.parent, [path.name], stacks)
    return sorted(path for path in neighbours if neighbours.isdisjoint(path.parents))


def parts_to_clone(neighbour: Path, stacks: Sequence[Stack]) -> list[Path] | None:
    """Returns what a dependent needs of the neighbour, or None if that is too large or cannot be read."""
    try:
        parts = [neighbour]
        if neighbour.is_dir():
            parts = [part for part in sorted(neighbour.iterdir()) if _is_needed(part, stacks)]
        total = 0
        for count, size in enumerate(_sizes(parts), start=1):
            total += size
            if total > MAX_BYTES or count > MAX_FILES:
                return None
    except OSError:
        return None
    return parts


def _declared(folder: Path, files: Collection[str], stacks: Sequence[Stack]) -> Iterator[Path]:
    manifests = matching(files, [pattern for stack in stacks for pattern in stack.manifests])
    for stack in stacks:
        for manifest in matching(manifests, stack.manifests):
            yield from stack.path_dependencies(folder / manifest)


def _linked(top: Path, links: Iterable[str]) -> Iterator[Path]:
    for link in (top / path for path in links):
        if link.is_symlink() and not link.readlink().is_absolute():
            yield link.parent / link.readlink()


def _is_beside(path: Path, top: Path) -> bool:
    if path.is_relative_to(top) or not (os.path.isdir(path) or os.path.isfile(path)):
        return False
    real = path.resolve()
    return not real.is_relative_to(top) and not top.is_relative_to(real)


def _repository_of(path: Path, top: Path) -> Path:
    """Returns the repository around the path, since a package often takes settings from its workspace."""
    beside = (folder for folder in path.parents if not top.is_relative_to(folder) and folder != Path.home())
    return next((folder for folder in beside if os.path.exists(folder / ".git")), path)


def _is_needed(part: Path, stacks: Sequence[Stack]) -> bool:
    if part.name in (".git", ".bee") or is_environment(part) or not part.exists():
        return False
    return not any(stack.is_build_cache(part) for stack in stacks)


def _sizes(parts: list[Path]) -> Iterator[int]:
    yield from (part.stat().st_size for part in parts if not part.is_dir())
    for part in filter(Path.is_dir, parts):
        for folder, _, names in os.walk(part, onerror=_raise):
            yield from (os.lstat(os.path.join(folder, name)).st_size for name in names)


def _raise(error: OSError) -> None:
    raise error
