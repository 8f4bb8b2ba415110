"""Where a step's citations are looked up: in the state of the project that its worker was shown."""

from __future__ import annotations

import functools
from pathlib import Path

from beeteam.engine.states import States
from beeteam.evidence.citations import Sources
from beeteam.run.claims import WorkCopy
from beeteam.run.state import Run
from beeteam.store import side_files
from beeteam.store.runs import RunFolder


def sources_for(folder: RunFolder, run: Run, step: str = "") -> Sources:
    """Returns where the step's citations are looked up, or with no step those of the run as a whole."""
    states = States(folder, run)
    copy = run.steps[step].copy if step else None
    aliases = []
    if copy:
        aliases = [Path(path) for path in (copy.path, copy.basedir) if path]
    return Sources(
        run.recipe.base(folder.root),
        views=[functools.partial(states.snapshots.read, snapshot) for snapshot in _shown(states, step, copy)],
        aliases=aliases,
        deleted_in=run.recipe.scope.base,
    )


def _shown(states: States, step: str, copy: WorkCopy | None) -> list[str]:
    """Returns the snapshots that were shown in place of the working tree."""
    run = states.run
    of_users_change = run.judges_users_change(step) if step else run.recipe.on_change
    if copy and copy.basedir and not of_users_change:
        return [copy.snapshot, states.subject_of(step).base]
    if run.recipe.on_change and run.head and side_files.START_SNAPSHOT.read(states.folder):
        return [states.reviewed()]
    if step:
        return []
    patches = [claim.against for claim in run.claims if claim.about == "change"]
    return list(dict.fromkeys(reversed(patches)))
