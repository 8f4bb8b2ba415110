"""The diff or the files that a run covers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from beeteam.run.stored import one, stored


@stored()
@dataclass(frozen=True)
class PullRequest:
    number: int
    title: str
    repository: str  # HOST/OWNER/NAME, or "" if gh did not say
    head: str
    base_branch: str
    fork: bool
    body: str = ""


@stored(pull_request=one(PullRequest))
@dataclass(frozen=True)
class Scope:
    """What code found out about the changes or files that a run is about. Paths start at the project's root."""

    text: str = ""  # for the briefs and the report, one line
    diff: str = ""  # kept in the run's folder, and empty here once the run is open
    head: str = ""  # the commit under review; "" where that is the working tree
    tip: str = ""  # what to ask to learn whether the head has moved
    shares: list[list[str]] = field(default_factory=list)  # for a change, only if it is too big for one reader
    left_out: dict[str, str] = field(default_factory=dict)  # path: why no worker gets it
    base: str = ""  # the commit that the change starts from; "" if the change starts the history
    untrusted: bool = False  # the code comes from a fork, so it is never run unasked
    guidance: str = ""  # REVIEW.md, as it is on the base
    pull_request: PullRequest | None = None
    share_diffs: list[str] = field(default_factory=list)  # one for each share, kept like `diff`
    # The rest is for second reviews.
    series: str = ""  # the same for all reviews of one branch or pull request
    readers: list[str] = field(default_factory=list)  # the steps that read the change, and what they look for
    fingerprints: dict[str, str] = field(default_factory=dict)  # path: a hash of the file's change
    since: str = ""  # the run of the review that this one follows
    earlier: list[dict[str, Any]] = field(default_factory=list)  # its findings: {"finding": …, "files": {path: text}}
    description: str = ""  # what the change's author says of it
    focus: str = ""  # the words of the task that name neither the change nor a path
