"""Where a step's citations are looked up: in the state of the project that its worker was shown."""

from __future__ import annotations

import functools
from pathlib import Path

from beeteam.engine.states import States
from beeteam.evidence.citations import Sources
from beeteam.run.state import Run
from beeteam.store import side_files
from beeteam.store.runs import RunFolder


def sources_for(folder: RunFolder, run: Run, step: str = "") -> Sources:
    """With no step, the sources of the run as a whole."""
    states, base = States(folder, run), run.recipe.base(folder.root)
    copy = run.steps[step].copy if step else None
    shown = []
    of_users_change = run.judges_users_change(step) if step else run.recipe.on_change
    reviews_a_commit = run.recipe.on_change and run.head and side_files.START_SNAPSHOT.read(folder)
    if reviews_a_commit and (of_users_change or not (copy and copy.basedir)):
        shown = [states.reviewed()]
    elif copy and copy.basedir and not of_users_change:
        shown = [copy.snapshot, states.subject_of(step).base]
    elif not step and (patches := [claim.against for claim in run.claims if claim.about == "change"]):
        shown = list(dict.fromkeys(reversed(patches)))
    return Sources(
        base,
        views=[functools.partial(states.snapshots.read, snapshot) for snapshot in shown],
        aliases=[Path(path) for path in (copy.path, copy.basedir) if path] if copy else [],
        deleted_in=run.recipe.scope.base,
    )
