"""What a review leaves for the next one: in its run's folder, and at the end of the review that it posts."""

from __future__ import annotations

import base64
import contextlib
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, field_validator

from beeteam.evidence.handoff import Finding
from beeteam.repo import github
from beeteam.run.scope import PullRequest
from beeteam.store import runs, side_files
from beeteam.text import one_line

# Only the very end of a body counts, since a model's words stand before it and may look the same.
_MARKER = re.compile(r"<!-- bee-team review 1 ([A-Za-z0-9+/=]+) -->\s*\Z")
_MAX_UNPACKED = 8 * 1024 * 1024


class Remembered(BaseModel):
    """A finding, with all that a fresh machine needs to test it again."""

    finding: Finding
    files: dict[str, str] = {}  # the text of its check's files
    deleted: bool = False  # It cites code that the change removed.

    @field_validator("files")
    @classmethod
    def _stay_in_the_project(cls, files: dict[str, str]) -> dict[str, str]:
        if any("\0" in path or {"", "..", ".git"} & set(path.lower().split("/")) for path in files):
            raise ValueError("a check's file lies outside the project")
        return files


class Review(BaseModel):
    """What one review read and found. `series`, `base`, `head`, `readers` and `fingerprints` are its `Scope`'s."""

    run: str
    at: float
    series: str
    base: str
    head: str
    readers: list[str]
    fingerprints: dict[str, str]  # empty if the review was incomplete, so that the next one reads everything
    findings: list[Remembered]
    posted: list[str] = []  # the ids of the findings that were put on the pull request with it


REVIEW = side_files.for_model("review", Review)


def saved(folder: runs.RunFolder) -> Review | None:
    """Returns the review that the run saved, or None if there is none or it is damaged."""
    try:
        return REVIEW.read(folder)
    except (ValueError, KeyError, TypeError):
        return None


def reviews(root: Path, base: Path, request: PullRequest | None) -> tuple[list[Review], str]:
    """Returns the earlier reviews, here and on the pull request, oldest first, and a note if GitHub gave none."""
    known = [review for review in map(saved, runs.all_runs(root)) if review]
    note = ""
    if request:
        here = {review.run for review in known}  # These are whole, while a posted one may have been cut to fit.
        try:
            known += [review for review in on_github(base, request) if review.run not in here]
        except github.GhError as error:
            note = f"earlier reviews on GitHub could not be read ({one_line(str(error), 150)})"
    return sorted(known, key=lambda review: review.at), note


def on_github(root: Path, request: PullRequest, also: str = "") -> list[Review]:
    """Returns the reviews that our account, or `also`, has posted, oldest first. Anyone else's could be forged."""
    api = github.Api(root, request.repository)
    marked = []
    for item in api.items(f"pulls/{request.number}/reviews"):
        match = _MARKER.search(item.get("body") or "")
        if match:
            marked.append((github.author(item), match[1]))
    if not marked:
        return []
    trusted = (api.account().lower(), also)
    posted = []
    for login, packed in marked:
        if not login or login.lower() not in trusted:
            continue
        with contextlib.suppress(ValueError, zlib.error):
            text = zlib.decompressobj().decompress(base64.b64decode(packed), _MAX_UNPACKED)
            posted.append(Review.model_validate_json(text))
    return posted


def marker(review: Review, limit: int) -> str:
    """Returns the review as a hidden comment of at most `limit` characters."""
    for smaller in _shrinking(review.model_copy(deep=True)):
        packed = base64.b64encode(zlib.compress(smaller.model_dump_json(exclude_defaults=True).encode(), 9)).decode()
        text = f"<!-- bee-team review 1 {packed} -->"
        if len(text) <= limit:
            break
    return text


def _shrinking(review: Review) -> Iterator[Review]:
    """Yields the review, and then the same with less and less. Without fingerprints the next review reads all."""
    yield review
    review.fingerprints = {}
    yield review
    for remembered in sorted(review.findings, key=lambda remembered: -sum(map(len, remembered.files.values()))):
        if remembered.files:
            remembered.files = {}
            remembered.finding.check = None
            yield review
    while review.findings:
        del review.findings[len(review.findings) * 3 // 4 :]
        yield review
