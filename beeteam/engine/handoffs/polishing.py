"""Formats what a worker has written before it is proved, and sends back what the project's linters find in it."""

from __future__ import annotations

import dataclasses
import os
import re

from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.referee import linters
from beeteam.engine.referee.running import Referee
from beeteam.engine.transaction import LiveRun
from beeteam.proof import layout
from beeteam.proof.linting.confining import moved_line
from beeteam.repo.snapshots import Snapshots
from beeteam.report.proof import LintResult
from beeteam.run.claims import Claim
from beeteam.run.events.proof import ClaimsMade
from beeteam.store import side_files
from beeteam.text import code_span, fenced

MAX_RETURNS = 2
_MAX_RETURNS_FOR_TESTS = 1  # of a step with no patch
_PLACE = re.compile(r"(?<![\w.-])(?P<name>[\w.-]+):(?P<line>\d{1,7})\b")


def polish(live: LiveRun, step: str) -> None:
    """Formats the step's patch and its tests in its stored claims. Raises WorkRejected for what linters find.

    A patch that mends the bug is worth more than its style, so in the end it goes on, and the report complains.
    """
    progress = live.run.steps[step]
    made = side_files.CLAIMS.of(step).read(live.folder)
    referee = Referee(live.folder, live.run, step)
    if not (made and progress.copy and progress.copy.path) or referee.subject_of(step).is_users:
        return
    base = progress.copy.snapshot
    with live.released():
        written = _for_the_user(referee, base, made)
        formatted = linters.formatted(referee, base, written)
        failed = [result for result in linters.judged(referee, base, formatted) if result.state == "failed"]
    if formatted != written and not progress.settled:
        side_files.CLAIMS.of(step).write(live.folder, _with_formatting(referee, base, made, written, formatted))
    returns = MAX_RETURNS if made.patch else _MAX_RETURNS_FOR_TESTS
    if not failed or progress.objection_count >= returns:
        return
    advice = "The project's own linters find this in what you wrote. Mend it, and hand off again as before."
    raise WorkRejected("\n".join([advice, *map(_explained, failed)]))


def _for_the_user(referee: Referee, base: str, made: ClaimsMade) -> str:
    """Returns the patch with the tests of its checks. A check's scripts never reach the user."""
    state = made.patch or base
    for claim in made.claims:
        tests = layout.tests_among(referee.snapshots, claim.files, base, claim.source)
        state = referee.snapshots.overlay(state, claim.source, tests)
    return state


def _with_formatting(referee: Referee, base: str, made: ClaimsMade, written: str, formatted: str) -> ClaimsMade:
    snapshots = referee.snapshots
    paths = snapshots.changed(written, formatted)
    claims = [_formatted_claim(snapshots, claim, formatted, paths) for claim in made.claims]
    if not made.patch:
        return made._replace(claims=claims)
    of_patch = set(paths).intersection(snapshots.changed(base, made.patch))
    return made._replace(claims=claims, patch=snapshots.overlay(made.patch, formatted, of_patch))


def _formatted_claim(snapshots: Snapshots, claim: Claim, formatted: str, paths: list[str]) -> Claim:
    """The failure that a check expects may name a line of its test, which formatting has moved."""
    of_check = {os.path.basename(path): path for path in paths if path in claim.files}

    def renumbered(place: re.Match[str]) -> str:
        if place["name"] not in of_check:
            return place[0]
        before, after = (snapshots.read(state, of_check[place["name"]]) or b"" for state in (claim.source, formatted))
        return f"{place['name']}:{moved_line(before, after, int(place['line']))}"

    source = snapshots.overlay(claim.source, formatted, paths)
    return dataclasses.replace(claim, source=source, expect=_PLACE.sub(renumbered, claim.expect))


def _explained(result: LintResult) -> str:
    complaints = "\n".join(result.complaints)
    return f"{code_span(result.command)}:\n{fenced(complaints)}"
