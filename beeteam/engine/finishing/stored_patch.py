"""Reads the patch that a finished run has stored."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.engine.finishing.proving import STORED_PATCH
from beeteam.errors import Refusal
from beeteam.repo.commits import Layer
from beeteam.store.runs import RunFolder


class OtherPatch(NamedTuple):
    """A second patch that holds, which the user may prefer."""

    label: str
    about: str


def layers(folder: RunFolder, *, other: bool = False) -> list[Layer]:
    """Returns a layer for each bug that the patch mends."""
    if not folder.report.exists():
        raise Refusal(f"{folder.name} has not ended, so it has no patch yet. See: bee-team status")
    stored = folder.load(STORED_PATCH)
    if not stored:
        raise Refusal(f"{folder.name} has no patch. To see the runs: bee-team runs")
    if other and not stored.get("other"):
        raise Refusal(f"{folder.name} has only one patch. Leave out --other.")
    chosen = stored["other"] if other else stored
    return [Layer(*commit) for commit in chosen["commits"]]


def other_patch(folder: RunFolder) -> OtherPatch | None:
    """Returns the words for the run's second patch, if it has one."""
    other = (folder.load(STORED_PATCH) or {}).get("other")
    return OtherPatch(other["label"], other["about"]) if other else None
