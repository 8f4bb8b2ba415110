"""The snapshots of the project that a run compares: before and after a patch or a change."""

from __future__ import annotations

import functools
import tempfile
from collections.abc import Mapping
from pathlib import Path

from beeteam.engine.changes import snapshots_of
from beeteam.repo.snapshots import Snapshots
from beeteam.run.state import Run
from beeteam.store import files
from beeteam.store.runs import RunFolder, Unreadable


class States:
    def __init__(self, folder: RunFolder, run: Run) -> None:
        self.folder, self.run = folder, run

    @functools.cached_property
    def snapshots(self) -> Snapshots:
        return snapshots_of(self.folder, self.run.recipe.base(self.folder.root))

    @property
    def start(self) -> str:
        """The working tree as the run found it."""
        if not (start := self.folder.load("start")):
            raise Unreadable(f"{self.folder.name} has no snapshot of the project. Copies and checks need git.")
        return str(start)

    @property
    def is_review(self) -> bool:
        return self.run.recipe.about == "changes"

    def before(self, lane: str = "") -> str:
        """The project without the patch, or without the change under review."""
        if self.is_review:
            base = self.run.recipe.scope.base
            return self._of_commit(base) if base else self.snapshots.objects.tree({})
        return (lane in self.run.bugs and self.run.bugs[lane].base) or self.start

    def reviewed(self) -> str:
        return self._of_commit(self.run.head) if self.run.head else self.start

    def patched(self, lane: str = "") -> str:
        """The project with the best patch so far, and its tests; "" if there is none."""
        return str((self.folder.load(verdict_name(lane)) or {}).get("patched", ""))

    def with_files(self, snapshot: str, contents: Mapping[str, bytes]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            for path, content in contents.items():
                write_file(Path(folder, path), content)
            return self.snapshots.edited(snapshot, self.snapshots.objects.read_files(Path(folder), contents))

    def _of_commit(self, commit: str) -> str:
        if not (snapshot := self.folder.load(f"commits/{commit}")):
            self.folder.save(f"commits/{commit}", snapshot := self.snapshots.of_commit(commit))
        return str(snapshot)


def write_file(path: Path, content: bytes) -> None:
    """A check's script must stay one that can be started."""
    files.replace(path, content, durable=False)
    if content.startswith(b"#!"):
        path.chmod(0o755)


def verdict_name(lane: str) -> str:
    """Under which the engine's latest verdict on a lane is saved."""
    return f"proof/lane-{lane}"
