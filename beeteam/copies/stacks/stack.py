"""What an adapter for one stack is asked, and the values that it is given."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from beeteam.copies.stacks.mirror import Mirror, script_text


@dataclass(frozen=True)
class Project:
    """The user's repository, beside the snapshot that a copy has of it. Paths are from its top."""

    top: Path
    prefix: str  # from the top to the project's root
    files: Collection[str]  # those of the snapshot

    @cached_property
    def folders(self) -> set[str]:
        """The folders of the snapshot. The top is ""."""
        folders = {""}
        for folder in {os.path.dirname(path) for path in self.files}:
            while folder not in folders:
                folders.add(folder)
                folder = os.path.dirname(folder)
        return folders

    @cached_property
    def absent(self) -> list[str]:
        """What the user has and the snapshot lacks, in the folders that both have."""
        known = {*self.files, *self.folders, ".git", f"{self.prefix}.bee"}
        both = (folder for folder in self.folders if os.path.isdir(self.top / folder))
        paths = (os.path.join(folder, name) for folder in both for name in os.listdir(self.top / folder))
        return sorted(path for path in paths if path not in known)

    def ignored(self, *patterns: str) -> dict[str, Path]:
        """Returns the absent paths that end as one of the patterns does, each with the real path of the user's."""
        return self.originals(matching(self.absent, patterns))

    def originals(self, paths: Iterable[str]) -> dict[str, Path]:
        """Returns those of the paths that the user has, each with its real path."""
        return {path: (self.top / path).resolve() for path in paths if os.path.exists(self.top / path)}

    def has(self, *patterns: str) -> bool:
        """Returns whether the snapshot has a file whose name fits one of the patterns."""
        return bool(matching(self._names, patterns))

    @cached_property
    def _names(self) -> set[str]:
        return {os.path.basename(path) for path in self.files}


@dataclass(frozen=True)
class NewCopy:
    """A copy whose files and clones are in place, and which no command has used yet."""

    project: Project
    mirror: Mirror
    clones: list[Path]  # in the copy
    shared: list[Path]  # links in the copy, to what `copies.share` names
    inherited: Mapping[str, str]  # this process's variables, turned towards the copy
    has_setup: bool  # whether the project's set-up command will run in it
    for_worker: bool  # A worker must set each variable itself, so it gets only those that it cannot do without.

    @property
    def root(self) -> Path:
        return self.mirror.copy / self.project.prefix


@dataclass(frozen=True)
class Fitted:
    """What a stack found as it made a copy fit for use."""

    variables: Mapping[str, str] | None = None
    added: Collection[Path] = ()  # what it put into the copy, outside the clones
    problems: Collection[str] = ()  # why nothing can be proved there


class Stack(Protocol):
    """A package manager or a build tool. A new one overrides only what its tool needs, and gets a row in STACKS."""

    manifests: tuple[str, ...] = ()  # patterns for the names of its manifests and lock files

    def clones(self, project: Project) -> dict[str, Path]:
        """Returns the ignored folders and files that a copy needs: the path in the copy, and the original."""
        return {}

    def path_dependencies(self, manifest: Path) -> Iterable[Path]:
        """Returns the folders and files that one of its manifests depends on by their paths."""
        return ()

    def linked_dependencies(self, folder: Path) -> Iterable[Path]:
        """Returns the source folders that a dependency folder leads to, whether or not a manifest names them."""
        return ()

    def is_build_cache(self, folder: Path) -> bool:
        """Returns whether the tool itself keeps the folder in step with the sources, so that it may stay in a copy."""
        return False

    def hides_changes(self, folder: Path, project: Project) -> bool:
        """Returns whether the user's code would run in place of a copy's, if the copy shared the folder."""
        return False

    def fit(self, copy: NewCopy) -> Fitted:
        """Makes the tool work on the copy, and on nothing of the user's. Doing so twice changes nothing."""
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        """Returns a value that differs between two versions of a manifest if they need different installs."""
        return manifest.read_bytes().split()

    def installer(self, folder: Path, manifest: Path) -> str | None:
        """Returns the command that installs what the manifest asks for, if the tool installs in that folder."""
        return None


def matching(paths: Iterable[str], patterns: Collection[str]) -> list[str]:
    """Returns the paths whose last parts fit one of the patterns, in which * stands for any part of a name."""
    is_name = re.compile(_any_of(map(os.path.basename, patterns))).fullmatch
    is_path = re.compile(f"(?:.*/)?(?:{_any_of(patterns)})", re.DOTALL).fullmatch
    return [path for path in paths if is_name(path.rpartition("/")[2]) and is_path(path)]


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(re.escape(pattern).replace(r"\*", "[^/]*") for pattern in patterns)


def paths_in(manifest: Path, pattern: str) -> Iterator[Path]:
    """Yields the paths that the pattern's one group finds in a manifest, as seen from its folder."""
    for path in re.findall(pattern, script_text(manifest), re.MULTILINE):
        yield manifest.parent / path
