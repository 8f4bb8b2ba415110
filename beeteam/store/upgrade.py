"""Reads what runs of format 1 stored in another shape. A field that they merely lack takes its default in `run.stored`.

Format 2 differs from the present one only in where its copies lay, which `copies.upgrade` knows.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.names import BASELINE
from beeteam.run.state import Run
from beeteam.store import files, runs, side_files
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile

_CHECKPOINT: SideFile[str] = SideFile("checkpoint")
_RANDOM_MARKER = re.compile(r"<!-- bee-team [0-9a-f]{24} -->\s*\Z")


class Baseline(NamedTuple):
    """How the suite ran before any change. Only its failures are known, in each runner's own words."""

    command: str
    code: int | None
    output: str
    failing: list[str]

    def names(self, word: str) -> bool:
        """Returns whether the name of one of the failures holds the word."""
        return bool(re.search(rf"\b{re.escape(word)}\b", "\n".join(self.failing)))


def baseline(folder: RunFolder) -> Baseline | None:
    """Returns the baseline of a run that stored none of its own, from its list of what the engine ran."""
    entry = (side_files.GATE_RESULTS.read(folder) or {}).get(BASELINE)
    if not entry:
        return None
    return Baseline(entry["command"], entry["code"], entry["output"], entry["failing"])


def starting_tree(folder: RunFolder) -> str | None:
    """Returns what stood for the first snapshot: a tree in the user's repository, which git may have pruned since."""
    return _CHECKPOINT.read(folder)


def step_with_bare_red_proof(run: Run) -> str | None:
    """Returns the step whose failing tests are known only by the run's test command and frozen files, if any is."""
    if not run.test_command:
        return None
    return next(name for name, progress in run.steps.items() if progress.step.proof == "red")


def hide_frozen_tests(root: Path) -> None:
    """Moves the copies of frozen tests out of red/, where jest, vitest and Node would run them under their names."""
    for old in runs.runs_folder(root).glob("*/red"):
        if old.is_symlink() or old.parent.is_symlink():
            continue
        folder = RunFolder(root, old.parent.name)
        for file in old.rglob("*"):
            if file.is_file() and not file.is_symlink():
                files.replace(folder.frozen(file.relative_to(old).as_posix()), file.read_bytes())
        shutil.rmtree(old, ignore_errors=True)


def has_random_marker(issue_body: str) -> bool:
    """Returns whether a filed issue's marker says nothing of its finding, so that only its title tells."""
    return bool(_RANDOM_MARKER.search(issue_body))


def noted_marker(ledger_entry: dict[str, Any]) -> str | None:
    """Returns the random marker with which an attempt to file the issue was made, if one was."""
    marker: str | None = ledger_entry.get("marker")
    return marker
