"""Posts a report on its pull request, as one review that repeats no earlier comment."""

from __future__ import annotations

import fcntl
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from beeteam.errors import Refusal
from beeteam.repo import github
from beeteam.report.issues import Filed
from beeteam.report.model import Report
from beeteam.report.pull_request import comments, history, placement
from beeteam.report.pull_request.follow_up import pair
from beeteam.report.pull_request.history import Remembered, Review
from beeteam.report.report_file import REPORT
from beeteam.run.scope import PullRequest
from beeteam.store.runs import RunFolder
from beeteam.text import count

_MAX_BODY = 65000  # GitHub takes 65,536 characters.
_MAX_MARKER = 40000
_MAX_INLINE = 50  # Many more in one request meet GitHub's limit on creating content.
_REJECTED = 422


def destination(folder: RunFolder) -> str:
    """Returns where `post` would put the review, such as github.com/o/r#7, or "". This needs no network."""
    run = folder.read()
    request = run.recipe.scope.pull_request
    if not request or (run.head != request.head and not run.recipe.scope.tip.startswith("pr:")):
        return ""
    return f"{request.repository or github.repository(folder.root)}#{request.number}"


def pull_request_for(root: Path, request: PullRequest | None, tip: str, head: str) -> PullRequest:
    """Returns the pull request for a review of `head`. Refuses if GitHub could not show what was reviewed."""
    request = request or github.open_pull_request(root)
    if request is None:
        raise Refusal("There is no pull request to comment on. Name one by its number, or open one: gh pr create")
    if head != request.head and not tip.startswith("pr:"):
        raise Refusal(
            f"Pull request #{request.number} is at {request.head[:7]}, and the review is of "
            f"{head[:7] or 'uncommitted changes'}. Push your work first, or review the pull request by its number."
        )
    return request


def post(folder: RunFolder) -> Filed:
    """Posts the run's review. A failure is in the result and is not raised, and a second call posts nothing twice."""
    with open(folder.path / "comment.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return Filed(_post(folder, lock.fileno()), True)
        except github.GhError as error:
            again = f"To try again, with nothing posted twice: bee-team comment {folder.name}"
            return Filed(f"The review may not have been posted. {error}\n{again}", False)
        except Refusal as refusal:
            return Filed(f"The review was not posted. {refusal}", False)


def _post(folder: RunFolder, lock: int) -> str:
    run = folder.read()
    review = history.saved(folder)
    report = REPORT.read(folder)
    if not review or not report:
        raise Refusal(f"{folder.name} is no finished review of a change. See: bee-team runs")
    root = run.recipe.base(folder.root)
    request = pull_request_for(root, run.recipe.scope.pull_request, run.recipe.scope.tip, run.head)
    earlier = history.on_github(root, request)
    fresh = _not_yet_posted(review, earlier)
    where = f"{request.repository or github.repository(root)}#{request.number}"
    if any(review.run == other.run for other in earlier) or (not fresh and _says_the_same(review, earlier)):
        return f"Nothing new to post on {where}."
    review.posted = [remembered.finding.id for remembered in fresh]
    api = github.Api(root, request.repository, [lock])
    diff = placement.Diff(root, report.prefix, review.base, run.head)
    # GitHub rejects the whole review for one line that is not in its own diff, which may differ from git's.
    diffs: list[Callable[[], Mapping[str, placement.FileDiff]]] = [
        lambda: diff.by_git([remembered.finding for remembered in fresh]),
        lambda: placement.by_github(api, request.number),
        dict,  # With no diff, every finding goes into the body.
    ]
    while True:
        files = diffs.pop(0)()
        payload = _payload(
            review, report, [(remembered, diff.place(remembered.finding, files)) for remembered in fresh]
        )
        try:
            posted = api.post(f"pulls/{request.number}/reviews", payload)
        except github.GhError as error:
            if error.status != _REJECTED or isinstance(error, github.RateLimited) or not payload["comments"]:
                raise
        else:
            inline = count(len(payload["comments"]), "inline comment")
            return f"Posted a review with {inline}: {posted.get('html_url') or where}"


def _not_yet_posted(review: Review, earlier: list[Review]) -> list[Remembered]:
    posted = {name for other in earlier for name in other.posted}
    known = {remembered.finding.id: remembered.finding for other in earlier for remembered in other.findings}
    again = pair([remembered.finding for remembered in review.findings], list(known.values()))
    return [
        remembered
        for position, remembered in enumerate(review.findings)
        if position not in again and remembered.finding.id not in posted
    ]


def _says_the_same(review: Review, earlier: list[Review]) -> bool:
    """Tells whether the last review that was posted is of the same commit, read as much and left as much open."""
    if not earlier:
        return False
    last = earlier[-1]
    is_same_reading = review.head == last.head and review.fingerprints == last.fingerprints
    return is_same_reading and len(review.findings) == len(last.findings)


def _payload(review: Review, report: Report, fresh: list[tuple[Remembered, placement.Place | None]]) -> dict[str, Any]:
    inline = [(remembered, place) for remembered, place in fresh if place][:_MAX_INLINE]
    outside = [remembered for remembered, place in fresh if (remembered, place) not in inline]
    marker = history.marker(review, _MAX_MARKER)
    return {
        "commit_id": review.head,
        "event": "COMMENT",
        "body": f"{comments.summary(report, outside, _MAX_BODY - len(marker))}\n\n{marker}",
        "comments": [
            {**place.fields(), "body": comments.comment(remembered, report, inline=True, suggest=place.exact)}
            for remembered, place in inline
        ],
    }
