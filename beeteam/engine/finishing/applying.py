"""Hands a finished run's patch to the user. Until then, their working tree is untouched."""

from __future__ import annotations

from pathlib import Path

from beeteam.engine.finishing.proving import STORED_PATCH
from beeteam.engine.starting import branch
from beeteam.engine.states import States
from beeteam.errors import Refusal
from beeteam.repo import commits, patches
from beeteam.store import runs
from beeteam.store.runs import RunFolder
from beeteam.text import count, one_line


def choose(root: Path, name: str) -> RunFolder:
    """The run of that name, or else the latest that has ended. An older run's patch is never applied unasked."""
    finished = [folder for folder in runs.all_runs(root) if folder.report.exists()]
    folder = runs.choose(root, name) if name or not finished else finished[-1]
    if folder is None:
        raise Refusal("This project has no run yet. Start one with /team:fix")
    return folder


def apply(folder: RunFolder) -> str:
    layers = _commits(folder)
    changed = patches.apply(States(folder, folder.read()).snapshots, layers[0][0], layers[-1][1])
    return f"Applied the patch to {count(len(changed), 'file')}: {one_line(', '.join(changed), 300)}{_caution(folder)}"


def commit(folder: RunFolder, name: str = "") -> str:
    layers, run = _commits(folder), folder.read()
    name = name or branch.free_name(run.recipe.base(folder.root), run.recipe, run.task or "failing tests")
    commits.commit(States(folder, run).snapshots, name, layers)
    made = count(len(layers), "commit")
    told = f"Made the branch {name}, with {made}. Your working tree is as it was. To see it: git switch {name}"
    return told + _caution(folder)


def _commits(folder: RunFolder) -> list[tuple[str, str, str]]:
    if not folder.report.exists():
        raise Refusal(f"{folder.name} has not ended, so it has no patch yet. See: bee-team status")
    if not (stored := folder.load(STORED_PATCH)):
        raise Refusal(f"{folder.name} has no patch. To see the runs: bee-team runs")
    return [(before, after, message) for before, after, message in stored["commits"]]


def _caution(folder: RunFolder) -> str:
    proof = folder.load("report")["proof"]
    return "" if proof["state"] == "proved" else f"\nIt is not proved. {one_line(proof['why'], 300)}"
