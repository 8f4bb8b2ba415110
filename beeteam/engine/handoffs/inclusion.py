"""Lets a handoff bring back changes that are left out of a patch as a rule, such as to a database."""

from __future__ import annotations

import os

from beeteam.copies.work import USERS_WORK
from beeteam.engine import work_copies
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Handoff
from beeteam.repo.wording import listed
from beeteam.run.events.proof import ClaimsMade
from beeteam.text import one_line


def note(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Notes the files that the handoff names as its work. Raises Malformed for one that its copy never had."""
    copy = live.run.steps[step].copy
    if not copy or not copy.path:
        return

    def from_root(given: str) -> str:
        return os.path.relpath(os.path.join(copy.path, given), copy.path)

    included = [from_root(given) for given in handoff.include]
    for path in included:
        is_there = "\0" not in path and os.path.lexists(os.path.join(copy.path, path))
        was_there = not is_there and States(live.folder, live.run).snapshots.read(copy.snapshot, path) is not None
        if path.split("/")[0] == ".." or not (is_there or was_there):
            raise Malformed(f'include: "{one_line(path, 200)}" is no change of yours. Name a file in your copy.')
    swept = [from_root(given) for given in handoff.sweep.files] if handoff.sweep else []
    work_copies.note_included(live.folder, step, [*included, *swept])


def refuse_emptied_patch(live: LiveRun, step: str, made: ClaimsMade | None) -> None:
    """Raises Malformed if all that a solver changed was to take back the user's work, which it may have meant."""
    taken_back = [path for path, reason in work_copies.left_out(live.folder, step).items() if reason == USERS_WORK]
    if taken_back and made and not made.patch and live.run.steps[step].step.solves:
        raise Malformed(
            f"include: your patch is empty, since a change that takes back the user's own work is left out: "
            f"{listed(taken_back)}. If that is the fix, name the files in `include`."
        )
