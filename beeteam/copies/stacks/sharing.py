"""Links a copy to the user's own files, where `copies.share` asks for that."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from glob import escape, glob
from pathlib import Path

from beeteam.copies.stacks.mirror import Mirror
from beeteam.copies.stacks.stack import Project
from beeteam.errors import Refusal


def named(project: Project, patterns: Iterable[str]) -> list[str]:
    """Returns what the paths and glob patterns name from the project's root, less what the snapshot has."""
    root = project.top / project.prefix
    matches: list[str] = []
    for pattern in patterns:
        exact = Path(os.path.normpath(root / pattern))
        if exact == root or not exact.is_relative_to(project.top):
            raise Refusal(f'agent_teams.copies.share: "{pattern}" is not a file or folder inside the project.')
        if os.path.lexists(exact):
            matches.append(str(exact))
        else:
            matches += glob(f"{escape(str(root))}/{pattern}", recursive=True)
    paths = {part for path in matches for part in _untracked_parts(project, os.path.relpath(path, project.top))}
    return sorted(path for path in paths if paths.isdisjoint(map(str, Path(path).parents)))


def link(mirror: Mirror, path: str) -> None:
    """Makes the path in the copy a link to the user's, unless that would write through another link."""
    twin = Path(os.path.normpath(mirror.copy / path))
    if Path(os.path.realpath(twin.parent)) != twin.parent:
        return
    if twin.is_symlink():
        twin.unlink()
    if not twin.exists():
        twin.parent.mkdir(parents=True, exist_ok=True)
        twin.symlink_to(os.path.normpath(mirror.project / path))


def _untracked_parts(project: Project, path: str) -> Iterator[str]:
    if path in project.files or {".git", ".bee"}.intersection(path.split("/")):
        return
    if path not in project.folders:
        yield path
    elif os.path.isdir(project.top / path):
        for name in os.listdir(project.top / path):
            yield from _untracked_parts(project, f"{path}/{name}")
