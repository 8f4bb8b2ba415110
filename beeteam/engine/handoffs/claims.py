"""Takes the checks and the patch of a handoff from its worker's copy. No model types a diff or a file."""

from __future__ import annotations

import os
import re
import shlex

from beeteam.copies.users_work import Overlap
from beeteam.engine import work_copies
from beeteam.engine.referee import consent
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Check, Handoff
from beeteam.proof.checks import is_check_file, mentions
from beeteam.proof.test_files import is_test_file
from beeteam.run.claims import Claim, WorkCopy
from beeteam.run.events.proof import ClaimsMade
from beeteam.run.state import Run
from beeteam.text import one_line

MAX_CHECKS = 20
_MAX_FILES = 50


def are_tested(run: Run, step: str) -> bool:
    """Whether the engine will run this step's checks."""
    return any(run.steps[later].step.action == "checks" for later in run.descendants(step))


def of_handoff(live: LiveRun, step: str, handoff: Handoff) -> ClaimsMade | None:
    """Raises Malformed for a check that cannot be run as it is given. The handoff's commands are tidied in place."""
    run, progress = live.run, live.run.steps[step]
    if not are_tested(run, step):
        return None
    known = {claim.finding for claim in run.lane_claims(progress.step.lane) if claim.about != "earlier"}
    checks = {finding.id: finding.check for finding in handoff.findings if finding.check and finding.id not in known}
    states, copy = States(live.folder, run), progress.copy if progress.copy and progress.copy.path else None
    if handoff.check and not progress.step.blind:
        checks[""] = handoff.check
    if progress.step.blind and (bare := [n for n, finding in enumerate(handoff.findings) if not finding.check]):
        raise Malformed(f"findings[{bare[0]}].check: each finding of this step needs a check. Give one, or drop it.")
    if len(checks) > MAX_CHECKS:
        raise Malformed(f"findings: {len(checks)} have a check, and the limit is {MAX_CHECKS}. Keep the gravest.")
    if not (copy or checks):
        return None
    named = [_in_copy(path, copy) for check in checks.values() for path in check.files]
    try:
        subject = states.subject_of(step)
        against = copy.snapshot if copy else subject.candidate or subject.base
        source = work_copies.take(states, step, named) if copy else against
    except Overlap as overlap:
        raise Malformed(str(overlap)) from None
    except Refusal as error:
        if checks:
            raise Malformed(f"check: {error}") from None
        return None
    changed = states.snapshots.changed(copy.prepared, source) if copy else []
    on_change = subject.is_users or bool(copy and copy.basedir)
    claims = [
        Claim(
            step,
            _command(live, step, check, copy),
            check.expect,
            _files(states, check, copy, against, source, changed),
            source,
            against,
            "change" if on_change else "project",
            finding,
            progress.step.lane,
        )
        for finding, check in checks.items()
    ]
    of_checks = {path for claim in (*claims, *run.lane_claims(progress.step.lane)) for path in claim.files}
    paths = [] if on_change else [path for path in changed if path not in of_checks]
    patch = states.snapshots.overlay(against, source, paths) if paths else ""
    declined = {one.id: one.reason for one in handoff.declined}
    return ClaimsMade(step, claims, patch, declined) if claims or patch or progress.patch or declined else None


def _command(live: LiveRun, step: str, check: Check, copy: WorkCopy | None) -> str:
    """The engine runs a check from the top of its own copy, so a first `cd` into the worker's is dropped."""
    run = live.run
    if copy:
        spellings = "|".join(map(re.escape, (copy.path, shlex.quote(copy.path), f'"{copy.path}"')))
        check.command = re.sub(rf"\Acd\s+(?:{spellings})/?\s*&&\s*", "", check.command)
        if copy.basedir and copy.basedir in check.command:
            raise Malformed("check.command: do not name the other copy. The engine runs the check in both by itself.")
    no_one_can_allow = not (run.settings.can_ask or run.driver == "module")
    if run.steps[step].step.solves and no_one_can_allow and not consent.allowed(live, check.command):
        raise Malformed(
            "check.command: the user has not allowed this command, so it was not run. Give one that your brief names "
            f"as allowed. The user can allow this one with: {consent.flags_for([check.command])}"
        )
    return check.command


def _in_copy(given: str, copy: WorkCopy | None) -> str:
    """The path from the project's root, also if the worker gave an absolute one into its copy."""
    return os.path.normpath(os.path.relpath(given, copy.path) if copy and os.path.isabs(given) else given)


def _files(
    states: States, check: Check, copy: WorkCopy | None, against: str, source: str, changed: list[str]
) -> list[str]:
    """The check's files, which are laid over both states of the project. So none may be the code under test."""
    found: list[str] = []
    for given in check.files:
        path = _in_copy(given, copy)
        inside = [one for one in changed if one.startswith(f"{path}/")]
        if path == "." or not (inside or states.snapshots.read(source, path) is not None):
            where = "your copy" if copy else "the project"
            raise Malformed(f'check.files: "{one_line(given, 200)}" is no file in {where}, or git ignores it.')
        for one in inside or [path]:
            # The project's own code may be called verify.py or checks.js too.
            is_script = is_check_file(one) and (one in changed or mentions(check.command, one))
            if is_test_file(one) or is_script or states.snapshots.read(against, one) is None:
                found.append(one)
            elif one in changed:
                raise Malformed(
                    f"check.files: {one_line(one, 200)} is the project's own code, which cannot belong to a check. "
                    "Put the check in a test file, or in a new file."
                )
    if len(found) > _MAX_FILES:
        raise Malformed(f"check.files: there are {len(found)}, and the limit is {_MAX_FILES}.")
    return list(dict.fromkeys(found))
