"""The snapshots of the project that a run compares: before and after a patch or a change."""

from __future__ import annotations

import functools
import tempfile
from collections.abc import Mapping
from pathlib import Path

from beeteam.engine.actions.verdict import stored_verdict
from beeteam.engine.changes import snapshots_of
from beeteam.repo.snapshots import Snapshots
from beeteam.run.state import Run
from beeteam.run.subject import USER, Subject
from beeteam.store import files, side_files
from beeteam.store.runs import RunFolder, Unreadable


class States:
    """Finds and makes the snapshots of one run."""

    def __init__(self, folder: RunFolder, run: Run) -> None:
        self.folder = folder
        self.run = run

    @functools.cached_property
    def snapshots(self) -> Snapshots:
        return snapshots_of(self.folder, self.run.recipe.base(self.folder.root))

    @property
    def start(self) -> str:
        """The working tree as the run found it."""
        start = side_files.START_SNAPSHOT.read(self.folder)
        if not start:
            raise Unreadable(f"{self.folder.name} has no snapshot of the project. Copies and checks need git.")
        return start

    def users_change(self) -> Subject:
        """Returns the change that a run about changes covers."""
        commit = self.run.recipe.scope.base
        base = self._of_commit(commit) if commit else self.snapshots.objects.tree({})
        return Subject(base, self.reviewed(), USER)

    def reviewed(self) -> str:
        """Returns the project with the user's change: the commit under review, or else the working tree."""
        if self.run.head:
            return self._of_commit(self.run.head)
        return self.start

    def subject(self, lane: str = "") -> Subject:
        """Returns what the lane judges: its best patch so far, with its tests. With no solver, the user's change."""
        recipe = self.run.recipe
        if recipe.on_change and not recipe.has_solver:
            return self.users_change()
        base = self.reviewed() if recipe.on_change else self.start
        if lane in self.run.bugs and self.run.bugs[lane].base:
            base = self.run.bugs[lane].base
        verdict = stored_verdict(self.folder, lane)
        return Subject(base, verdict.patched, verdict.solver)

    def subject_of(self, step: str) -> Subject:
        """Returns what the step works on. Only a reviewer and a blind step are shown a candidate."""
        if self.run.judges_users_change(step):
            return self.users_change()
        spec = self.run.steps[step].step
        subject = self.subject(spec.lane)
        return subject if spec.blind else Subject(subject.base)

    def with_files(self, snapshot: str, contents: Mapping[str, bytes]) -> str:
        """Returns the snapshot with these files written into it."""
        with tempfile.TemporaryDirectory() as folder:
            for path, content in contents.items():
                write_file(Path(folder, path), content)
            return self.snapshots.edited(snapshot, self.snapshots.objects.read_files(Path(folder), contents))

    def _of_commit(self, commit: str) -> str:
        file = side_files.COMMIT_SNAPSHOT.of(commit)
        snapshot = file.read(self.folder)
        if not snapshot:
            snapshot = self.snapshots.of_commit(commit)
            file.write(self.folder, snapshot)
        return snapshot


def write_file(path: Path, content: bytes) -> None:
    """Writes the file, and makes it executable if it is a script, so that a check can still start it."""
    files.replace(path, content, durable=False)
    if content.startswith(b"#!"):
        path.chmod(0o755)
