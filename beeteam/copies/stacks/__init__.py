"""Says what a copy needs besides the project's files, and makes each stack's tools work on the copy alone.

The pool clones what `needs` names, and then calls `settle`. Paths are from the top of the repository.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from beeteam import variables
from beeteam.copies.stacks import neighbours, sharing
from beeteam.copies.stacks.cargo import Cargo
from beeteam.copies.stacks.cmake import CMake
from beeteam.copies.stacks.go import Go
from beeteam.copies.stacks.gradle import Gradle
from beeteam.copies.stacks.interpreter import Interpreter
from beeteam.copies.stacks.maven import Maven
from beeteam.copies.stacks.mirror import Mirror
from beeteam.copies.stacks.npm import COMPILED, Npm
from beeteam.copies.stacks.pnpm import Pnpm
from beeteam.copies.stacks.poetry import Poetry
from beeteam.copies.stacks.stack import NewCopy, Project, Stack, matching
from beeteam.copies.stacks.tox import Tox
from beeteam.copies.stacks.uv import Uv
from beeteam.copies.stacks.vendored import Vendored
from beeteam.copies.stacks.venv import Venv
from beeteam.copies.stacks.yarn import Yarn
from beeteam.repo import git

# Where two could clone to one path or install in one folder, the earlier one does.
STACKS: tuple[Stack, ...] = (
    Uv(),
    Poetry(),
    Venv(),
    Tox(),
    Interpreter(),
    Pnpm(),
    Yarn(),
    Npm(),
    Cargo(),
    Go(),
    CMake(),
    Maven(),
    Gradle(),
    Vendored(),
)
MANIFESTS = tuple(dict.fromkeys(pattern for stack in STACKS for pattern in stack.manifests))
NOT_CLONED = COMPILED  # names directly in a cloned folder
# A manifest in one of these is data for a test, or serves the manual.
_NOT_INSTALLED = {"fixtures", "__fixtures__", "testdata", "test_data", "samples", "docs", "doc"}
# The client and the shell set these anew for each of a worker's commands.
_NOT_A_WORKERS = ("CLAUDE_", "BEE_", "OLDPWD")


@dataclass(frozen=True)
class Needs:
    """What a copy has besides the snapshot. A path that starts with ../ lies beside the repository."""

    project: Project
    cloned: dict[str, Path]  # each with its original
    shared: list[str]  # what is linked to the user's own
    neighbours: list[Path]  # the originals outside the repository whose parts are cloned

    @property
    def depth(self) -> int:
        """How many folders of the repository's path a copy's must end with, so that its neighbours fit beside it."""
        return max([1, *(path.split("/").count("..") for path in (*self.cloned, *self.shared))])


@dataclass(frozen=True)
class Settled:
    env: dict[str, str]  # the variables with which the copy's code is what runs
    shared: list[str]  # what leads to the user's own files
    problem: str  # why nothing can be proved in the copy, or ""
    links: dict[str, str]  # the absolute links, some of which were mended, with their targets
    added: list[str]  # all that is in the copy and not in the snapshot


def needs(top: Path, prefix: str, files: Collection[str], links: Iterable[str], share: Iterable[str]) -> Needs:
    """Says what a copy of a snapshot needs. `links` are those of its `files` that are links."""
    project = Project(top, prefix, files)
    shared = [path for path in sharing.named(project, share) if _may_be_shared(top / path, project)]
    asked = {path: original for stack in reversed(STACKS) for path, original in stack.clones(project).items()}
    covering = {*asked, *shared}
    cloned = {}
    for path, original in sorted(asked.items()):
        comes_with_a_parent = any(str(parent) in covering for parent in Path(path).parents)
        if path not in shared and not comes_with_a_parent:
            cloned[path] = original
    beside = []
    for neighbour in neighbours.find(project, STACKS, links, cloned.values()):
        parts = neighbours.parts_to_clone(neighbour, STACKS)
        if parts is None:
            shared.append(os.path.relpath(neighbour, top))
        else:
            beside.append(neighbour)
            cloned.update({os.path.relpath(part, top): part.resolve() for part in parts})
    return Needs(project, cloned, shared, beside)


def settle(mirror: Mirror, needs: Needs, links: Iterable[str], *, setup: bool, for_worker: bool) -> Settled:
    """Makes a copy fit for use, once its files and clones are in place. `links` are all of its links.

    `setup` says that the caller will run the project's set-up command in it. Settling twice changes nothing.
    """
    clones = {_in_copy(mirror, path): original for path, original in needs.cloned.items()}
    mirror = replace(mirror, elsewhere=_from_elsewhere(mirror, needs, clones))
    mended = mirror.mend_links(link for link in links if link not in needs.shared)
    for path in needs.shared:
        sharing.link(mirror, path)
    _add_empty_folders(mirror, needs.project)

    env = _moved_variables(mirror, for_worker=for_worker)
    shared = [_in_copy(mirror, path) for path in needs.shared]
    copy = NewCopy(needs.project, mirror, list(clones), shared, {**variables.inherited(), **env}, setup, for_worker)
    fitted = [stack.fit(copy) for stack in STACKS]
    added = [path for path in (*needs.cloned, *needs.shared) if not path.startswith("../")]
    for result in fitted:
        env.update(result.variables or {})
        added += [os.path.relpath(path, mirror.copy) for path in result.added]
    problem = " ".join(problem for result in fitted for problem in result.problems)
    return Settled(env, needs.shared, problem, mended, added)


def is_build_cache(top: Path, path: str) -> bool:
    """Returns whether an untracked folder may stay when a copy is brought to another state."""
    return any(stack.is_build_cache(top / path) for stack in STACKS)


def install_command(project_root: Path, copy_root: Path) -> str | None:
    """Returns the line to run in a copy's root if it asks for other dependencies than the project has installed.

    Cargo, Go, Maven and Gradle need none, since each of their commands fetches what it needs.
    """
    paths = git.split(git.run(copy_root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    lines: list[str] = []
    for path in matching(paths, MANIFESTS):
        if not _NOT_INSTALLED.isdisjoint(path.split("/")):
            continue
        manifest, original = copy_root / path, project_root / path
        readers = [stack for stack in STACKS if matching([path], stack.manifests)]
        outdated = [stack for stack in readers if _dependencies(stack, manifest) != _dependencies(stack, original)]
        lines += _install_lines(copy_root, manifest, outdated)
    return " && ".join(dict.fromkeys(lines)) or None


def _dependencies(stack: Stack, manifest: Path) -> object:
    if not manifest.is_file():
        return None
    return stack.dependencies(manifest) or None


def _install_lines(root: Path, manifest: Path, stacks: list[Stack]) -> Iterator[str]:
    """A package of a workspace is installed from the nearest folder above it in which one of its stacks installs."""
    if not (stacks and manifest.is_file()):
        return
    for folder in manifest.parents:
        line = next(filter(None, (stack.installer(folder, manifest) for stack in stacks)), None)
        if line:
            if folder != root:
                line = f"(cd {shlex.quote(os.path.relpath(folder, root))} && {line})"
            yield line
            return
        if (folder / ".git").exists():
            return


def _may_be_shared(path: Path, project: Project) -> bool:
    return not any(stack.is_build_cache(path) or stack.hides_changes(path, project) for stack in STACKS)


def _in_copy(mirror: Mirror, path: str) -> Path:
    return Path(os.path.normpath(mirror.copy / path))


def _from_elsewhere(mirror: Mirror, needs: Needs, clones: dict[Path, Path]) -> dict[Path, Path]:
    """Returns the originals that do not lie where their clones do, such as Poetry's environment, with the clones."""
    elsewhere = {path.resolve(): _in_copy(mirror, os.path.relpath(path, mirror.project)) for path in needs.neighbours}
    for clone, original in clones.items():
        if original != Path(os.path.normpath(mirror.project / os.path.relpath(clone, mirror.copy))):
            elsewhere[original] = clone
    return elsewhere


def _moved_variables(mirror: Mirror, *, for_worker: bool) -> dict[str, str]:
    """Returns the variables that lead into the project, turned towards the copy."""
    moved = {}
    for name, value in variables.inherited().items():
        if name in ("PWD", "_") or not name.isidentifier() or (for_worker and name.startswith(_NOT_A_WORKERS)):
            continue
        rewritten = mirror.rewrite(value)
        if rewritten != value:
            moved[name] = rewritten
    if "TMPDIR" in moved:
        os.makedirs(moved["TMPDIR"], exist_ok=True)
    return moved


def _add_empty_folders(mirror: Mirror, project: Project) -> None:
    """A snapshot holds no empty folder, yet code may count on one, as git does for a submodule that is not set up."""
    for path in project.absent:
        original = project.top / path
        if original.is_symlink() or os.path.lexists(mirror.copy / path):
            continue
        if not any(names for _, _, names in os.walk(original)):
            for folder, _, _ in os.walk(original):
                os.mkdir(mirror.copy / os.path.relpath(folder, project.top))
