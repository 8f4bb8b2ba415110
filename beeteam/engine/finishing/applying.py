"""Hands a finished run's patch to the user. Until then, their working tree is untouched."""

from __future__ import annotations

import shutil
from pathlib import Path

from beeteam.engine.finishing import committing, proposing, stored_patch
from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.finishing.taking import Taking
from beeteam.engine.states import States
from beeteam.errors import Refusal
from beeteam.names import APPLYING_NOTE
from beeteam.repo import patches
from beeteam.store import files, runs
from beeteam.store.runs import RunFolder
from beeteam.text import count, one_line


def take(root: Path, taking: Taking) -> str:
    """Applies, commits or proposes the patch, and returns what to tell the user. Raises Refusal."""
    folder = _choose(root, taking.run)
    completed = complete_interrupted(root)
    try:
        lines = _hand_over(folder, taking)
    except patches.AlreadyApplied:
        if not completed:
            raise
        lines = []
    proof = stored_report(folder).proof
    if proof.state != "proved":
        lines.append(f"It is not proved. {one_line(proof.why, 300)}")
    return "\n".join([*completed, *lines])


def _choose(root: Path, name: str | None) -> RunFolder:
    """Returns the run of that name, or else the latest that has ended. No older run's patch is applied unasked."""
    finished = [folder for folder in runs.all_runs(root) if folder.report.exists()]
    if finished and not name:
        return finished[-1]
    folder = runs.choose(root, name)
    if folder is None:
        raise Refusal("This project has no run yet. Start one with /team:fix")
    return folder


def _hand_over(folder: RunFolder, taking: Taking) -> list[str]:
    if taking.pull_request:
        return proposing.open_pull_request(folder, taking)
    if taking.branch is not None:
        branch = committing.make_branch(folder, taking)
        made = f"Made the branch {branch.name}, with {count(len(branch.subjects), 'commit')}."
        return [f"{made} Your working tree is as it was. To see it: git switch {branch.name}", *branch.notes]
    note = folder.root / APPLYING_NOTE
    with files.Lock(note.parent):
        files.write_json(note, {"run": folder.name, "other": taking.other})
        try:
            return [_apply(folder, other=taking.other)]
        finally:
            note.unlink()


def _apply(folder: RunFolder, *, other: bool) -> str:
    layers = stored_patch.layers(folder, other=other)
    changed = patches.apply(States(folder, folder.read()).snapshots, layers[0].before, layers[-1].after)
    return f"Applied the patch to {count(len(changed), 'file')}: {one_line(', '.join(changed), 300)}"


def complete_interrupted(root: Path) -> list[str]:
    """Completes an `apply` that was killed while it wrote, and returns what to tell the user.

    Each file is either old or new, so applying the patch again merges the rest in, and keeps any edit made since.
    """
    note = root / APPLYING_NOTE
    if not note.exists():
        return []
    with files.Lock(note.parent):  # The note of a process that still lives is gone once the lock is free.
        try:
            lines = _complete(root, files.read_json(note))
        except (Refusal, ValueError, LookupError, TypeError) as why:
            lines = [f"An earlier apply was interrupted, and could not be completed. See: git status\n{why}"]
        note.unlink(missing_ok=True)
    return lines


def _complete(root: Path, noted: dict[str, object] | None) -> list[str]:
    if noted is None:
        return []
    folder = _choose(root, str(noted["run"]))
    leftovers = patches.leftovers(folder.read().recipe.base(root))
    if not leftovers:
        return []
    try:
        _apply(folder, other=bool(noted["other"]))
    except patches.AlreadyApplied:
        pass  # It was killed after its last file.
    finally:
        for leftover in leftovers:
            shutil.rmtree(leftover, ignore_errors=True)
    return [f"An earlier apply was interrupted, and is now complete: the patch of {folder.name} is applied."]
