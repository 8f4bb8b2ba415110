"""Lets a handoff bring back changes that are left out of a patch as a rule, such as to a database.

It also refuses a patch that is of no use as it was taken from the copy.
"""

from __future__ import annotations

import os

from beeteam.engine import work_copies
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Handoff
from beeteam.run.events.proof import ClaimsMade
from beeteam.store import side_files
from beeteam.text import listed, one_line


def note(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Notes the files that the handoff names as its work. Raises Malformed for one that its copy never had."""
    copy = live.run.steps[step].copy
    if not copy or not copy.path:
        return

    def from_root(named: str) -> str:
        return os.path.relpath(os.path.join(copy.path, named), copy.path)

    included = [from_root(named) for named in handoff.include]
    for path in included:
        is_there = "\0" not in path and os.path.lexists(os.path.join(copy.path, path))
        was_there = not is_there and States(live.folder, live.run).snapshots.read(copy.snapshot, path) is not None
        if path.split("/")[0] == ".." or not (is_there or was_there):
            raise Malformed(f'include: "{one_line(path, 200)}" is no change of yours. Name a file in your copy.')
    swept = []
    if handoff.sweep:
        swept = [from_root(named) for named in handoff.sweep.files]
    work_copies.note_included(live.folder, step, [*included, *swept])


def refuse_paths_of_copy(live: LiveRun, step: str, made: ClaimsMade | None) -> None:
    """Raises Malformed if a patch or its tests name the worker's copy, which is there for a proof and not after it."""
    copy = live.run.steps[step].copy
    if not (made and made.patch and copy and copy.path):
        return
    snapshots = States(live.folder, live.run).snapshots
    written = [(made.patch, path) for path in snapshots.changed(copy.snapshot, made.patch)]
    written += [(claim.source, path) for claim in made.claims for path in claim.files]
    naming = {path for state, path in written if os.fsencode(copy.path) in (snapshots.read(state, path) or b"")}
    if naming:
        raise Malformed(
            f"The path of your copy stands in {listed(sorted(naming))}, and will not exist for the user. "
            "Use a relative path there, or delete the file if it is no part of your work."
        )


def refuse_emptied_patch(live: LiveRun, step: str, made: ClaimsMade | None) -> None:
    """Raises Malformed, once, if all of a solver's changes to the project's files were left out of its patch."""
    progress = live.run.steps[step]
    was_told = side_files.TOLD_OF_LEFT_OUT.of(step)
    if not made or made.patch or not (progress.copy and progress.step.solves) or was_told.read(live.folder):
        return
    snapshots = States(live.folder, live.run).snapshots
    existing = snapshots.objects.files_of(progress.copy.snapshot)
    left_out = work_copies.left_out(live.folder, step)
    named = [f"{path} ({reason})" for path, reason in left_out.items() if snapshots.prefix + path in existing]
    if named:
        was_told.write(live.folder, True)
        raise Malformed(
            f"include: your patch is empty, since these changes are left out: {listed(named)}. "
            "If they are the fix, name the files in `include`. Else hand off again as you did."
        )
