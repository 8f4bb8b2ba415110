"""Gathers what a change's author has said of it."""

from __future__ import annotations

from pathlib import Path

from beeteam.repo.git import git
from beeteam.run.scope import Scope

_MOST_CHARACTERS = 4000  # of each source
_MOST_COMMITS = 30


def of_change(root: Path, scope: Scope, *, with_commits: bool) -> str:
    """Returns the pull request's description and the messages of the change's commits."""
    parts = []
    if scope.pull_request and scope.pull_request.body:
        parts.append(f"The pull request: {scope.pull_request.title}\n{scope.pull_request.body}")
    if with_commits and scope.base:
        options = ("--no-show-signature", "--no-merges", "--reverse", f"--max-count={_MOST_COMMITS}", "--format=%B")
        messages = (git(root, "log", *options, f"{scope.base}..{scope.head or 'HEAD'}", "--") or "").strip()
        if messages:
            parts.append(f"The commit messages:\n{messages}")
    return "\n\n".join(part[:_MOST_CHARACTERS] for part in parts).encode("utf-8", "replace").decode()
