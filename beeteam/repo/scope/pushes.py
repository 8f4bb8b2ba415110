"""Works out which changes a push would publish, from what a pre-push hook is given."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo.git import commit_id, line


def from_git(root: Path, hook_input: str) -> list[str]:
    """Returns a range, or else a commit's name, for each branch in the lines that git gives a pre-push hook."""
    changes = []
    for row in filter(str.strip, hook_input.splitlines()):
        fields = row.split()
        if len(fields) != 4:
            raise Refusal("--pre-push reads what git gives a pre-push hook, and this input is something else.")
        local_name, local, remote_name, remote = fields
        if remote_name.startswith("refs/heads/") and local.strip("0"):  # A deletion has no commit.
            changes.append(_change(root, local_name, local, remote))
    return list(dict.fromkeys(filter(None, changes)))


def _change(root: Path, name: str, local: str, remote: str) -> str:
    if commit_id(root, remote):
        return f"{remote}..{local}"
    # The branch is new there. What counts is what no remote has yet.
    unpublished = line(root, "rev-list", "--topo-order", "--boundary", local, "--not", "--remotes", "--").split()
    published = [commit.removeprefix("-") for commit in unpublished if commit.startswith("-")]
    if published:
        return f"{published[0]}..{local}"
    if not unpublished:
        return ""
    if name.startswith("refs/heads/"):
        return name.removeprefix("refs/heads/")
    return local


def from_pre_commit(variables: Mapping[str, str]) -> list[str] | None:
    """Returns the range that pre-commit.com gives its hooks before a push, or None if it has given none."""
    start = variables.get("PRE_COMMIT_FROM_REF")
    end = variables.get("PRE_COMMIT_TO_REF")
    if not start or not end:
        return None
    return [f"{start}..{end}"]
