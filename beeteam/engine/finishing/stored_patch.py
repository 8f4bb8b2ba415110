"""Stores and reads the patch of a finished run."""

from __future__ import annotations

from typing import NamedTuple, TypedDict

from beeteam.errors import Refusal
from beeteam.repo.commits import Layer
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile


class OtherPatch(NamedTuple):
    """A second patch that holds, which the user may prefer."""

    label: str
    about: str


class _Second(TypedDict):
    commits: list[tuple[str, str, str]]
    label: str
    about: str


class _Patches(TypedDict, total=False):
    commits: list[tuple[str, str, str]]  # the fields of each Layer
    other: _Second


_PATCHES: SideFile[_Patches] = SideFile("patch")


def save(folder: RunFolder, commits: list[tuple[str, str, str]]) -> None:
    """Stores the patch. Each commit is given as the snapshots before and after it, and its message."""
    _PATCHES.write(folder, {"commits": commits})


def save_other(folder: RunFolder, commits: list[tuple[str, str, str]], words: OtherPatch) -> None:
    """Stores a second patch beside the first."""
    patches = _PATCHES.require(folder)
    patches["other"] = {"commits": commits, "label": words.label, "about": words.about}
    _PATCHES.write(folder, patches)


def delete(folder: RunFolder) -> None:
    """Deletes the patches of an earlier report of this run, with their patch files."""
    for path in (_PATCHES.path(folder), *folder.path.glob("fix*.patch")):
        path.unlink(missing_ok=True)


def layers(folder: RunFolder, *, other: bool = False) -> list[Layer]:
    """Returns a layer for each bug that the patch mends."""
    if not folder.report.exists():
        raise Refusal(f"{folder.name} has not ended, so it has no patch yet. See: bee-team status")
    stored = _PATCHES.read(folder)
    if not stored:
        raise Refusal(f"{folder.name} has no patch. To see the runs: bee-team runs")
    if other and not stored.get("other"):
        raise Refusal(f"{folder.name} has only one patch. Leave out --other.")
    commits = stored["other"]["commits"] if other else stored["commits"]
    return [Layer(*commit) for commit in commits]


def other_patch(folder: RunFolder) -> OtherPatch | None:
    """Returns the words for the run's second patch, if it has one."""
    other = (_PATCHES.read(folder) or {}).get("other")
    if other:
        return OtherPatch(other["label"], other["about"])
    return None
