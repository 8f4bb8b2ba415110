"""Works out which changes a push would publish, from what a pre-push hook is given."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo.git import commit_id, line
from beeteam.repo.scope.bases import History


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
        return _range(remote, local)
    # The branch is new there. What counts is what no remote has yet.
    unpublished = line(root, "rev-list", "--topo-order", "--boundary", local, "--not", "--remotes", "--").split()
    published = [commit.removeprefix("-") for commit in unpublished if commit.startswith("-")]
    if published:
        return _range(published[0], local)
    if not unpublished:
        return ""
    return _first_push(root, name, local)


def _first_push(root: Path, name: str, commit: str) -> str:
    """Returns the branch if it has a base, and else its last commit."""
    branch = name.removeprefix("refs/heads/")
    if branch != name and History(root).default_base(commit, branch):
        return branch
    return commit


def _range(start: str, end: str) -> str:
    return re.sub(r"\b([0-9a-f]{12})[0-9a-f]{28,}\b", r"\1", f"{start}..{end}")


def from_pre_commit(root: Path, variables: Mapping[str, str]) -> list[str] | None:
    """Returns the changes that a hook of pre-commit.com is run for, or None outside such a hook.

    It gives no range for the first push of a history. With no push at all, the change is "", the work in hand.
    """
    start = variables.get("PRE_COMMIT_FROM_REF")
    end = variables.get("PRE_COMMIT_TO_REF")
    if start and end:
        return [_range(start, end)]
    pushed = variables.get("PRE_COMMIT_LOCAL_BRANCH")
    if pushed:
        return [_first_push(root, pushed, commit_id(root, pushed))]
    if variables.get("PRE_COMMIT"):
        return [""]
    return None
