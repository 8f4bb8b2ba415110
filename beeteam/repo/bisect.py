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
from beeteam.repo.wording import listed
from beeteam.text import one_line

Mark = Literal["good", "bad", "skip"]
_RECENT_TAGS = 5
_MAX_ANCESTORS = 4096
_MAX_GUESSES = 40


@dataclass(frozen=True)
class Bisection:
    commit: str = ""  # "" if no single commit can be blamed
    title: str = ""
    note: str = ""  # why not


def find_culprit(
    snapshots: Snapshots,
    test: Callable[[str], Mark],
    *,
    good: str = "",
    deadline: float,
) -> Bisection:
    """`test` gets each revision's snapshot, and may raise CannotRun. `deadline` is a time of `time.monotonic`."""
    head = snapshots.repository.head() if snapshots.repository else ""
    if not snapshots.repository or not head:
        return Bisection(note="The project has no commits to search.")
    known: dict[str, Mark] = {}

    def judge(commit: str) -> Mark:
        if commit not in known and time.monotonic() < deadline:
            try:
                known[commit] = test(snapshots.of_commit(commit))
            except (Refusal, CannotRun) as why:  # A submodule's commit is missing, or no copy can be made ready.
                if commit == head:
                    raise Refusal(str(why)) from None
                known[commit] = "skip"
        if known.get(commit, "skip") == "skip" and time.monotonic() >= deadline:
            raise Refusal("The time limit ended the search for the commit that introduced the bug.")
        return known[commit]

    try:
        start = git.commit_id(snapshots.top, good) if good else ""
        if good and not start:
            return Bisection(note=f'The good revision "{one_line(good)}" is not a commit of this repository.')
        if judge(head) == "good":
            return Bisection(note="The check passes on the last commit, so the bug is in the uncommitted changes.")
        if judge(head) == "skip":
            return Bisection(note="The check fails for another reason on the last commit, so none can be blamed.")
        if start and judge(start) != "good":
            how = "fails there too" if judge(start) == "bad" else "fails there for another reason"
            return Bisection(note=f"{one_line(good)} is not a good revision: the check {how}.")
        with snapshots.objects.scratch() as place:
            history.lend(snapshots.repository, place, head)
            return _bisect(place, head, start or _find_good(place, judge), judge)
    except Refusal as refusal:
        return Bisection(note=str(refusal))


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
    shallow = " This clone is shallow: run git fetch --unshallow." if (folder / ".git/shallow").exists() else ""
    raise Refusal(f"The check passes on none of the earlier revisions tried. Name one with --good.{shallow}")


def _bisect(folder: Path, bad: str, good: str, judge: Callable[[str], Mark]) -> Bisection:
    said = git.run(folder, "bisect", "start", "--no-checkout", bad, good, "--", ok=(0, 1, 2, 3))
    while b"Bisecting: " in said.partition(b"\n")[0]:
        commit = git.commit_id(folder, "BISECT_HEAD")
        said = git.run(folder, "bisect", judge(commit), commit, ok=(0, 1, 2, 3))
    if found := re.match(rb"([0-9a-f]{40,}) is the first", said):
        commit = found[1].decode()
        title = git.run(folder, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")
        return Bisection(commit, one_line(title.decode("utf-8", "replace")))
    if candidates := [commit[:12].decode() for commit in re.findall(rb"^[0-9a-f]{40,}$", said, re.M)]:
        return Bisection(
            note=f"The bug came with one of {listed(candidates)}. The check cannot tell which, since it fails for "
            "another reason on some of them."
        )
    return Bisection(
        note="The good revision is on another branch, and the bug is older than the point where they part."
    )
