"""Reads the issues that a task names, and makes the run's bugs of them."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import NamedTuple

from beeteam.errors import Refusal
from beeteam.repo import github
from beeteam.run import issues
from beeteam.run.claims import Bug
from beeteam.text import one_line

_MAX_TEXT = 12_000
_PUBLIC_HOST = "github.com"


class Found(NamedTuple):
    bugs: list[Bug]
    unread: list[Bug]  # the issues that could not be read, each with its trouble


def find(root: Path, task: str) -> Found:
    """Returns the bugs that the task names.

    Each issue is a bug. Among other words, an aside or another repository's issue is only background for them.
    """
    named = issues.named_in(task)
    own_repository = ""
    if any(issue.repository for issue in named):
        own_repository = _own_repository(root)
    has_words = issues.has_other_words(task)
    bugs: list[Bug] = []
    background: list[Bug] = []
    seen = set()
    for place, issue in enumerate(named, 1):
        repository = "" if issue.repository.lower() == own_repository.lower() else issue.repository
        if (repository, issue.number) in seen:
            continue
        seen.add((repository, issue.number))
        bug = _read(root, issue.number, repository, own_repository)
        if repository:
            bug = dataclasses.replace(bug, id=f"{bug.id}-{place}")
        if has_words and (issue.is_aside or repository):
            background.append(bug)
        else:
            bugs.append(bug)
    unread = [bug for bug in (*bugs, *background) if bug.trouble]
    if not has_words:
        return Found(bugs, unread)
    context = "\n\n".join([task, *(bug.task for bug in background if not bug.trouble)])
    if all(bug.trouble for bug in bugs):
        return Found([Bug("1", one_line(task.strip().partition("\n")[0], 200), context)], unread)
    return Found([dataclasses.replace(bug, task=f"{bug.task}\n\nThe user says: {context}") for bug in bugs], unread)


def _own_repository(root: Path) -> str:
    try:
        return github.confirmed_repository(root)
    except Refusal:
        return github.repository(root)


def _read(root: Path, number: int, repository: str, own_repository: str) -> Bug:
    """Reads the issue as a bug.

    The title opens with the name by which a commit here can close the issue, such as #12 or acme/web#12.
    """
    host = repository.partition("/")[0].lower()
    own_host = own_repository.partition("/")[0].lower() or _PUBLIC_HOST
    name = repository.partition("/")[2] if host == own_host else repository
    label = f"{name}#{number}"
    if repository and host not in (own_host, _PUBLIC_HOST):  # gh would offer that host the user's token.
        return Bug(str(number), label, trouble=f"{host} is not this project's GitHub host.")
    url = f"https://{repository}/issues/{number}"
    try:
        issue = github.read_issue(root, url if repository else number)
    except Refusal as error:
        return Bug(str(number), label, trouble=one_line(str(error), 400))
    title = f"{label} {one_line(issue.title, 200)}"
    return Bug(str(number), title, f"Issue {title}\n\n{issue.body[:_MAX_TEXT]}")
