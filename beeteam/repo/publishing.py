"""Finds where a pull request would go, and pushes the one branch that it needs."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from beeteam.errors import Refusal
from beeteam.repo import git, github, project

_SECONDS = 600  # A pre-push hook may run the whole suite.


class Route(NamedTuple):
    """The remote that would merge the branch, and the one that takes it. They differ for a fork."""

    base_remote: str
    push_remote: str


class Base(NamedTuple):
    """The place on a remote that a pull request would go into."""

    branch: str  # that which the pull request asks to be merged into
    commit: str  # the latest that both it and HEAD have
    taken: list[str]  # the names of the remote's branches


def route(root: Path) -> Route | None:
    """Returns the remotes that a pull request would use, or None if the project has none. This needs no network."""
    remotes = github.remotes(root)
    if not remotes:
        return None
    repository = github.repository(root)
    matching = [name for name in remotes if remotes[name] == repository]
    base_remote = [*matching, *remotes][0]
    settings = (f"branch.{project.branch(root)}.pushRemote", "remote.pushDefault")
    preferred = [*(git.line(root, "config", setting) for setting in settings), "origin", base_remote]
    push_remote = next(name for name in preferred if name in remotes)
    return Route(base_remote, push_remote)


def base(root: Path, remote: str) -> Base:
    """Asks the remote for the branch that HEAD grew from, so that commits which were never pushed can stay here."""
    listing = git.run(root, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*", timeout=_SECONDS)
    rows = [row.split("\t") for row in listing.decode("utf-8", "replace").splitlines()]
    heads = {name.removeprefix("refs/heads/"): target for target, name in rows if name != "HEAD"}
    default = [target.removeprefix("ref: refs/heads/") for target, _ in rows if target.startswith("ref: ")]
    current = project.branch(root)
    upstream = git.line(root, "config", f"branch.{current}.merge").removeprefix("refs/heads/")
    branch = next((name for name in (current, upstream, *default, "main", "master") if name in heads), "")
    if not branch:
        raise Refusal(f"{remote} has no branch that a pull request could go into. Push your own branch first.")
    if not git.commit_id(root, heads[branch]):
        quietly = ("--quiet", "--no-tags", "--no-recurse-submodules")
        git.run(root, "fetch", *quietly, "--", remote, f"refs/heads/{branch}", timeout=_SECONDS)
    shared = git.line(root, "merge-base", "HEAD", heads[branch])
    if not shared:
        raise Refusal(f"{remote}/{branch} shares no commit with HEAD, so a pull request cannot go into it.")
    return Base(branch, shared, list(heads))


def push(root: Path, remote: str, branch: str, commit: str) -> None:
    """Makes the branch on the remote. One that is there with another commit is never moved."""
    ref = f"refs/heads/{branch}"
    only_that = ("--no-follow-tags", "--no-recurse-submodules", f"--force-with-lease={ref}:")
    git.run(root, "push", "--quiet", *only_that, "--", remote, f"{commit}:{ref}", timeout=_SECONDS)


def head_name(root: Path, way: Route, branch: str) -> str:
    """Returns the branch as GitHub wants it named, which for a fork is with its owner."""
    remotes = github.remotes(root)
    pushed_to = remotes[way.push_remote]
    if pushed_to in ("", remotes[way.base_remote]):
        return branch
    return f"{pushed_to.split('/')[1]}:{branch}"
