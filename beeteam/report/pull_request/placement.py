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
    path: str  # from the repository's root
    side: str
    first: int
    last: int
    exact: bool  # These are the very lines of the finding's first citation, so a suggestion may replace them.

    def fields(self) -> dict[str, Any]:
        span = {"start_line": self.first, "start_side": self.side} if self.first < self.last else {}
        return {"path": self.path, "line": self.last, "side": self.side, **span}


class FileDiff(NamedTuple):
    old_path: str
    patch: str


class Diff:
    """The change from `base` to `head`. `prefix` is the project's folder within the repository."""

    def __init__(self, root: Path, prefix: str, base: str, head: str) -> None:
        self._root, self._prefix, self._sides = root, prefix, {base: "LEFT", head: "RIGHT"}
        self._base, self._head = base, head

    def by_git(self, findings: Sequence[Finding]) -> dict[str, FileDiff]:
        """The cited files' part of the diff. Git gives that at any size, and after the pull request has moved on."""
        cited = {item.path for finding in findings for item in finding.citations}
        with comparing(self._root) as comparison:
            changes = [one for one in comparison.changes(self._base, self._head) if {one.path, one.old_path} & cited]
            patches = comparison.patches(self._base, self._head, changes)
        return {
            self._prefix + one.path: FileDiff(self._prefix + one.old_path, patches.get(one.path, "")) for one in changes
        }

    def place(self, finding: Finding, files: Mapping[str, FileDiff]) -> Place | None:
        """That of the first citation which touches the diff."""
        for item in (item for item in finding.citations if not item.problem):
            if found := self._place(item, files):
                return found._replace(exact=found.exact and item is finding.citations[0])
        return None

    def _place(self, item: Evidence, files: Mapping[str, FileDiff]) -> Place | None:
        side = self._sides.get(commit_id(self._root, item.rev)) if item.rev else "RIGHT"
        cited, end = self._prefix + (item.path or ""), max(item.line, item.end)
        path = next((path for path, diff in files.items() if cited == (diff.old_path if side == "LEFT" else path)), "")
        if not side or not path:
            return None
        # GitHub has deleted lines on the left, and added and unchanged ones on the right.
        rows = [row for row in hunks.rows(files[path].patch) if (row.text[0] == "-") == (side == "LEFT")]
        lines = [(row.hunk, at) for row in rows if item.line <= (at := row.old if side == "LEFT" else row.new) <= end]
        if not lines:
            return None
        first, last = lines[0][1], max(at for hunk, at in lines if hunk == lines[0][0])
        return Place(path, side, first, last, side == "RIGHT" and (first, last) == (item.line, end))


def by_github(api: github.Api, number: int) -> dict[str, FileDiff]:
    """The diff as GitHub shows it, which has no patch for a very large file."""
    return {
        item["filename"]: FileDiff(item.get("previous_filename") or item["filename"], item.get("patch") or "")
        for item in api.items(f"pulls/{number}/files")
    }
