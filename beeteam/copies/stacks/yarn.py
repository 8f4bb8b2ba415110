"""Yarn. With Plug'n'Play, a map holds the relative path of each package, also of those in the user's global cache."""

from __future__ import annotations

import os
import re
from pathlib import Path

from beeteam.copies.stacks import node
from beeteam.copies.stacks.mirror import Mirror, replace_text
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack

_MAPS = (".pnp.cjs", ".pnp.js", ".pnp.data.json")
_LOCATION = re.compile(r'(?<="packageLocation": ")[^"]+(?=/")')
# A package with peers has a virtual path, in which a number says how many folders to climb.
_VIRTUAL = re.compile(r"(?P<base>.*?)/(?P<name>(?:__virtual__|\$\$virtual)/[^/]+)/(?P<up>\d+)/(?P<rest>.*)")


class Yarn(Stack):
    manifests = ("package.json", "yarn.lock", ".yarnrc.yml")

    def clones(self, project: Project) -> dict[str, Path]:
        return project.ignored(".yarn", ".yarn/*", ".pnp.*", "yarn.lock")

    def fit(self, copy: NewCopy) -> Fitted:
        for file in (clone for clone in copy.clones if clone.name in _MAPS):
            _relocate_map(copy.mirror, file)
        return Fitted()

    def dependencies(self, manifest: Path) -> object:
        return node.dependencies(manifest)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        lock = folder / "yarn.lock"
        if not lock.exists() or (folder / "node_modules").is_symlink():
            return None
        if b"\n__metadata:" in lock.read_bytes():
            return "yarn install --no-immutable"
        return "yarn install"


def _relocate_map(mirror: Mirror, file: Path) -> None:
    """Starts from the user's map each time, since a relative path does not show whether it has been moved."""
    text = os.fsdecode(mirror.original(file).read_bytes())
    rewritten = _LOCATION.sub(lambda match: _location(mirror, file.parent, match[0]), text)
    if rewritten != os.fsdecode(file.read_bytes()):
        replace_text(file, rewritten)


def _location(mirror: Mirror, folder: Path, written: str) -> str:
    virtual = _VIRTUAL.fullmatch(written)
    if not virtual:
        return _from(mirror, folder, written)
    path = _from(mirror, folder / virtual["base"], "../" * int(virtual["up"]) + virtual["rest"])
    up = path.split("/").count("..")
    return f"{virtual['base']}/{virtual['name']}/{up}/{path.removeprefix('../' * up)}"


def _from(mirror: Mirror, folder: Path, written: str) -> str:
    """Returns the path from a folder of the copy to what `written` means from the user's folder."""
    meant = Path(os.path.normpath(mirror.original(folder) / written))
    if meant.is_relative_to(mirror.project):
        return written
    return os.path.relpath(mirror.moved(meant), folder)
