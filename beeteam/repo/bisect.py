"""Finds the commit that introduced a bug, with `git bisect` in a repository of its own."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from beeteam.errors import CannotRun, Refusal
from beeteam.repo import git, history
from beeteam.repo.snapshots import Snapshots
from beeteam.text import listed, one_line

Mark = Literal["good", "bad", "skip"]
_RECENT_TAGS = 5
_MAX_ANCESTORS = 4096
_MAX_GUESSES = 40


@dataclass(frozen=True)
class Bisection:
    """The commit that introduced a bug, or the reason that none can be blamed."""

    commit: str = ""  # "" if no single commit can be blamed
    title: str = ""
    note: str = ""  # why not


class _Judge:
    """Marks commits for `git bisect`, and tests each of them only once."""

    def __init__(self, snapshots: Snapshots, test: Callable[[str], Mark], head: str, deadline: float) -> None:
        self._snapshots = snapshots
        self._test = test
        self._head = head
        self._deadline = deadline
        self._marks: dict[str, Mark] = {}

    def __call__(self, commit: str) -> Mark:
        if commit not in self._marks and time.monotonic() < self._deadline:
            self._marks[commit] = self._mark(commit)
        if self._marks.get(commit, "skip") == "skip" and time.monotonic() >= self._deadline:
            raise Refusal("The time limit ended the search for the commit that introduced the bug.")
        return self._marks[commit]

    def _mark(self, commit: str) -> Mark:
        try:
            return self._test(self._snapshots.of_commit(commit))
        except (Refusal, CannotRun) as why:  # A submodule's commit is missing, or no copy can be made ready.
            if commit == self._head:
                raise Refusal(str(why)) from None
            return "skip"


def find_culprit(
    snapshots: Snapshots,
    test: Callable[[str], Mark],
    *,
    good: str = "",
    deadline: float,
) -> Bisection:
    """Searches the history for the first commit that `test` marks as bad.

    `test` gets each revision's snapshot, and may raise CannotRun. `deadline` is a time of `time.monotonic`.
    """
    head = snapshots.repository.head() if snapshots.repository else ""
    if not snapshots.repository or not head:
        return Bisection(note="The project has no commits to search.")
    judge = _Judge(snapshots, test, head, deadline)
    try:
        start = _named_start(snapshots.top, good)
        _require_bad(judge(head))
        if start:
            _require_good(judge(start), good)
        with snapshots.objects.scratch() as place:
            history.lend(snapshots.repository, place, head)
            return _bisect(place, head, start or _find_good(place, judge), judge)
    except Refusal as refusal:
        return Bisection(note=str(refusal))


def _named_start(top: Path, good: str) -> str:
    """Returns the id of the good revision that the user named, or "" if they named none."""
    if not good:
        return ""
    commit = git.commit_id(top, good)
    if not commit:
        raise Refusal(f'The good revision "{one_line(good)}" is not a commit of this repository.')
    return commit


def _require_bad(last_commit: Mark) -> None:
    if last_commit == "good":
        raise Refusal("The check passes on the last commit, so the bug is in the uncommitted changes.")
    if last_commit == "skip":
        raise Refusal("The check fails for another reason on the last commit, so none can be blamed.")


def _require_good(mark: Mark, revision: str) -> None:
    if mark == "bad":
        raise Refusal(f"{one_line(revision)} is not a good revision: the check fails there too.")
    if mark == "skip":
        raise Refusal(f"{one_line(revision)} is not a good revision: the check fails there for another reason.")


def _find_good(folder: Path, judge: Callable[[str], Mark]) -> str:
    """Tries recent tags and ancestors ever further back, nearest first; then those just before the oldest bad one."""
    ancestors = git.line(folder, "rev-list", "--first-parent", f"--max-count={_MAX_ANCESTORS}", "HEAD", "--").split()
    recent = ("for-each-ref", "--merged=HEAD", "--sort=-creatordate", f"--count={_RECENT_TAGS}", "--format=%(refname)")
    tags = [git.commit_id(folder, tag) for tag in git.line(folder, *recent, "refs/tags").split()]
    strides = [ancestors[1 << power] for power in range((len(ancestors) - 1).bit_length())]
    distance = {commit: number for number, commit in enumerate(ancestors)}
    guesses = sorted(dict.fromkeys([*tags, *strides, ancestors[-1]]), key=lambda c: distance.get(c, len(ancestors)))
    for commit in guesses:
        if judge(commit) == "good":
            return commit
    # The code that the check needs may be younger than every guess that was not bad.
    oldest_bad = max((distance.get(commit, 0) for commit in guesses if judge(commit) == "bad"), default=0)
    for commit in ancestors[oldest_bad + 1 :][:_MAX_GUESSES]:
        if judge(commit) == "good":
            return commit
    message = "The check passes on none of the earlier revisions tried. Name one with --good."
    if (folder / ".git/shallow").exists():
        message += " This clone is shallow: run git fetch --unshallow."
    raise Refusal(message)


def _bisect(folder: Path, bad: str, good: str, judge: Callable[[str], Mark]) -> Bisection:
    output = git.run(folder, "bisect", "start", "--no-checkout", bad, good, "--", ok=(0, 1, 2, 3))
    while b"Bisecting: " in output.partition(b"\n")[0]:
        commit = git.commit_id(folder, "BISECT_HEAD")
        output = git.run(folder, "bisect", judge(commit), commit, ok=(0, 1, 2, 3))
    culprit = re.match(rb"([0-9a-f]{40,}) is the first", output)
    if culprit:
        commit = culprit[1].decode()
        title = git.run(folder, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")
        return Bisection(commit, one_line(title.decode("utf-8", "replace")))
    candidates = [commit[:12].decode() for commit in re.findall(rb"^[0-9a-f]{40,}$", output, re.M)]
    if candidates:
        return Bisection(
            note=f"The bug came with one of {listed(candidates)}. The check cannot tell which, since it fails for "
            "another reason on some of them."
        )
    return Bisection(
        note="The good revision is on another branch, and the bug is older than the point where they part."
    )
