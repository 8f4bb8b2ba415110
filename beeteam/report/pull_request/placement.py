"""Finds the lines of a pull request's diff on which GitHub takes a comment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.evidence.handoff import Evidence, Finding
from beeteam.repo import github
from beeteam.repo.git import commit_id
from beeteam.repo.scope import hunks
from beeteam.repo.scope.comparison import comparing


class Place(NamedTuple):
    """The lines of a diff on which a comment stands."""

    path: str  # from the repository's root
    side: str
    first: int
    last: int
    exact: bool  # These are the very lines of the finding's first citation, so a suggestion may replace them.

    def fields(self) -> dict[str, Any]:
        """Returns the place as GitHub's API takes it."""
        fields = {"path": self.path, "line": self.last, "side": self.side}
        if self.first < self.last:
            fields.update(start_line=self.first, start_side=self.side)
        return fields


class FileDiff(NamedTuple):
    old_path: str
    patch: str


class Diff:
    """The change from `base` to `head`. `prefix` is the project's folder within the repository."""

    def __init__(self, root: Path, prefix: str, base: str, head: str) -> None:
        self._root = root
        self._prefix = prefix
        self._base = base
        self._head = head
        self._sides = {base: "LEFT", head: "RIGHT"}

    def by_git(self, findings: Sequence[Finding]) -> dict[str, FileDiff]:
        """Returns the cited files' part of the diff. Git gives it at any size, and after the pull request moves on."""
        cited = {item.path for finding in findings for item in finding.citations}
        with comparing(self._root) as comparison:
            changes = [
                change
                for change in comparison.changes(self._base, self._head)
                if {change.path, change.old_path} & cited
            ]
            patches = comparison.patches(self._base, self._head, changes)
        return {
            self._prefix + change.path: FileDiff(self._prefix + change.old_path, patches.get(change.path, ""))
            for change in changes
        }

    def place(self, finding: Finding, files: Mapping[str, FileDiff]) -> Place | None:
        """Returns the place of the finding's first citation that touches the diff, or None."""
        for item in finding.citations:
            place = None if item.problem else self._place(item, files)
            if place:
                return place._replace(exact=place.exact and item is finding.citations[0])
        return None

    def _place(self, item: Evidence, files: Mapping[str, FileDiff]) -> Place | None:
        side = self._side_of(item)
        if not side:
            return None
        path = _path_in_diff(self._prefix + (item.path or ""), side, files)
        if not path:
            return None
        end = max(item.line, item.end)
        lines = [(hunk, number) for hunk, number in _lines_on(side, files[path].patch) if item.line <= number <= end]
        if not lines:
            return None
        first_hunk, first = lines[0]
        last = max(number for hunk, number in lines if hunk == first_hunk)
        return Place(path, side, first, last, exact=side == "RIGHT" and (first, last) == (item.line, end))

    def _side_of(self, item: Evidence) -> str | None:
        if not item.rev:
            return "RIGHT"
        return self._sides.get(commit_id(self._root, item.rev))


def _path_in_diff(cited: str, side: str, files: Mapping[str, FileDiff]) -> str | None:
    """Returns the path under which the diff has a cited file, which on the left may have had another name."""
    for path, diff in files.items():
        name_on_side = diff.old_path if side == "LEFT" else path
        if name_on_side == cited:
            return path
    return None


def _lines_on(side: str, patch: str) -> list[tuple[int, int]]:
    """Returns the hunk and the number of each line on a side. GitHub has only the deleted ones on the left."""
    if side == "LEFT":
        return [(row.hunk, row.old) for row in hunks.rows(patch) if row.text[0] == "-"]
    return [(row.hunk, row.new) for row in hunks.rows(patch) if row.text[0] != "-"]


def by_github(api: github.Api, number: int) -> dict[str, FileDiff]:
    """Returns the diff as GitHub shows it, which has no patch for a very large file."""
    return {
        item["filename"]: FileDiff(item.get("previous_filename") or item["filename"], item.get("patch") or "")
        for item in api.items(f"pulls/{number}/files")
    }
