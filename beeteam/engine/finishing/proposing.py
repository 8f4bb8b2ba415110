"""Opens a pull request with a run's patch. Nothing is pushed but the patch's own commits."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from beeteam.engine.finishing import committing, stored_patch
from beeteam.engine.finishing.committing import Branch
from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.finishing.taking import Taking
from beeteam.engine.states import States
from beeteam.errors import Refusal
from beeteam.repo import git, github, publishing
from beeteam.repo.merging import Conflict
from beeteam.repo.publishing import Base, Route
from beeteam.report.pull_request import description
from beeteam.store import files
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile
from beeteam.text import count, listed


class _Attempt(TypedDict, total=False):
    """How far the opening of a pull request has come."""

    branch: Sequence[object]  # the fields of a Branch
    url: str


_ATTEMPT: SideFile[_Attempt] = SideFile("pull-request-{}")  # by the patched snapshot


def destination(root: Path) -> str:
    """Returns a sentence that names all that a pull request would write to, or none if there can be none."""
    repository = github.repository(root)
    route = publishing.route(root)
    if not (repository and route):
        return ""
    return f"A pull request would push a new branch to {route.push_remote}, and open on {repository}."


def open_pull_request(folder: RunFolder, taking: Taking) -> list[str]:
    """Commits, pushes and opens the pull request, and returns what to tell the user. A retry keeps the branch."""
    attempt_file = _ATTEMPT.of(stored_patch.layers(folder, other=taking.other)[-1].after)
    root = folder.read().recipe.base(folder.root)
    route = publishing.route(root)
    if not route:
        raise Refusal("This repository has no remote, so there is no place for a pull request. See: git remote add")
    repository = github.confirmed_repository(root)  # Nothing is made or pushed unless gh can go on from there.
    base = publishing.base(root, route.base_remote)
    earlier = attempt_file.read(folder) or {}
    if earlier.get("url"):
        return [f"The pull request was opened before: {earlier['url']}"]
    branch = _earlier_branch(root, earlier, taking) or _new_branch(folder, taking, base, route)
    attempt_file.write(folder, {"branch": branch})
    try:
        publishing.push(root, route.push_remote, branch.name, branch.tip)
        url = _create(folder, taking, branch, repository, publishing.head_name(root, route, branch.name), base.branch)
    except Refusal as why:
        again = f"bee-team apply {folder.name} --pull-request"
        if taking.other:
            again += " --other"
        raise Refusal(f"{why}\nThe branch {branch.name} is kept. To try again: {again}") from None
    attempt_file.write(folder, {"branch": branch, "url": url})
    lines = [f"Pushed {branch.name} to {route.push_remote}, and opened a pull request on {repository}: {url}"]
    unpushed = int(git.line(root, "rev-list", "--count", f"{base.commit}..HEAD") or 0)
    if unpushed:
        lines.append(
            f"It leaves out {count(unpushed, 'commit')} of yours that {route.base_remote}/{base.branch} does not have. "
            "The proof ran on your working tree."
        )
    return [*lines, *branch.notes]


def _earlier_branch(root: Path, earlier: _Attempt, taking: Taking) -> Branch | None:
    """Returns the branch of an earlier try, unless it has since moved or the user now asks for another."""
    if not earlier:
        return None
    branch = Branch._make(earlier["branch"])
    if taking.branch not in (None, "", branch.name) or git.commit_id(root, f"refs/heads/{branch.name}") != branch.tip:
        return None
    return branch


def _new_branch(folder: RunFolder, taking: Taking, base: Base, route: Route) -> Branch:
    if taking.branch in base.taken:
        raise Refusal(f'{route.base_remote} already has a branch "{taking.branch}". Choose another name.')
    try:
        return committing.make_branch(folder, taking, parent=base.commit, taken=base.taken)
    except Conflict as conflict:
        raise Refusal(
            f"The patch rests on work in {listed(conflict.paths)} that {route.base_remote}/{base.branch} does not "
            "have, so nothing was pushed. Commit and push that work first, or use: bee-team apply"
        ) from None


def _create(folder: RunFolder, taking: Taking, branch: Branch, repository: str, head: str, base: str) -> str:
    report = stored_report(folder)
    body = folder.path / "pull-request.md"
    other = None
    if taking.other:
        other = stored_patch.other_patch(folder)
    layers = stored_patch.layers(folder, other=taking.other)
    changed = States(folder, folder.read()).snapshots.line_counts(layers[0].before, layers[-1].after)
    text = description.body(report, branch.issues, changed, other_patch=other.about if other else "")
    files.replace(body, text.encode("utf-8", "replace"))
    title = description.title(branch.subjects)
    return github.create_pull_request(folder.root, repository, head=head, base=base, title=title, body=body)
