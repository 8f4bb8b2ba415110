"""Takes the checks and the patch of a handoff from its worker's copy. No model types a diff or a file."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex

from beeteam.copies.users_work import Overlap
from beeteam.engine import work_copies
from beeteam.engine.referee import consent, overlays
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Finding, Handoff, Sweep
from beeteam.proof import edited_tests
from beeteam.proof.check_files import is_check_file, mentions
from beeteam.proof.test_files import is_test_file
from beeteam.run import sweeps
from beeteam.run.checks import Check
from beeteam.run.claims import Claim, WorkCopy
from beeteam.run.events.proof import ClaimsMade
from beeteam.run.state import Run, RunStep
from beeteam.text import one_line

MAX_CHECKS = 20
_MAX_FILES = 50


def are_tested(run: Run, step: str) -> bool:
    """Whether the engine will run this step's checks."""
    return any(run.steps[later].step.action == "checks" for later in run.descendants(step))


def _adds_tests(run: Run, step: str) -> bool:
    """Whether the tests that the step's worker leaves in its copy are judged with the user's change."""
    return any(run.steps[later].step.action == "change" for later in run.descendants(step))


def of_handoff(live: LiveRun, step: str, handoff: Handoff) -> ClaimsMade | None:
    """Raises Malformed for a check that cannot be run as it is given. The handoff's checks are tidied in place."""
    run, progress = live.run, live.run.steps[step]
    if not (are_tested(run, step) or _adds_tests(run, step)):
        return None
    copy = progress.copy if progress.copy and progress.copy.path else None
    holders: list[Handoff | Finding] = [handoff, *handoff.findings]
    for holder in holders:
        if holder.check and copy:
            holder.check = dataclasses.replace(holder.check, command=_from_the_top(holder.check.command, copy))
    known = {claim.finding for claim in run.lane_claims(progress.step.lane) if claim.about != "earlier"}
    checks = {finding.id: finding.check for finding in handoff.findings if finding.check and finding.id not in known}
    states = States(live.folder, run)
    if handoff.check and not progress.step.blind:
        checks[""] = handoff.check
    if progress.step.blind and (bare := [n for n, finding in enumerate(handoff.findings) if not finding.check]):
        raise Malformed(f"findings[{bare[0]}].check: each finding of this step needs a check. Give one, or drop it.")
    if len(checks) > MAX_CHECKS:
        raise Malformed(f"findings: {len(checks)} have a check, and the limit is {MAX_CHECKS}. Keep the gravest.")
    runnable: list[Check | Sweep] = [*checks.values(), *filter(None, [handoff.sweep])]
    if not (copy or runnable):
        return None
    named = [_in_copy(path, copy) for one in runnable for path in one.files]
    try:
        subject = states.subject_of(step)
        against = copy.snapshot if copy else subject.candidate or subject.base
        source = work_copies.take(states, step, named) if copy else against
    except Overlap as overlap:
        raise Malformed(str(overlap)) from None
    except Refusal as error:
        if runnable:
            raise Malformed(f"check: {error}") from None
        return None
    changed = states.snapshots.changed(copy.prepared, source) if copy else []
    on_change = subject.is_users or bool(copy and copy.basedir)
    claims = []
    for finding, check in checks.items():
        _refuse_what_cannot_run(live, step, check, copy)
        check = dataclasses.replace(check, files=_files(states, check, copy, against, source, changed))
        claim = Claim(
            **vars(check), step=step, source=source, against=against, finding=finding, lane=progress.step.lane
        )
        claims.append(dataclasses.replace(claim, about="change") if on_change else claim)
    sweep = progress.sweep.sweep if progress.sweep else None
    if handoff.sweep:
        given = _tidied(handoff.sweep, copy, changed)
        sweep = sweeps.Sweep(given.command, _files(states, given, copy, against, source, changed), source)
    if sweep:
        changed = [path for path in changed if path not in sweep.files]
    paths = (
        [] if on_change and not _adds_tests(run, step) else _patch_paths(states, step, claims, changed, against, source)
    )
    if progress.step.solves and not paths:
        claims, paths = _with_mended_tests_as_patch(states, claims, against, source)
    patch = states.snapshots.overlay(against, source, paths) if paths else ""
    declined = {one.id: one.reason for one in handoff.declined}
    if not (claims or patch or progress.patch or declined or sweep):
        return None
    swept = _with_calls(sweep, handoff, run.steps.get(subject.author)) if sweep else None
    return ClaimsMade(step, claims, patch, declined, swept, {one.id: one.reason for one in handoff.disputed})


def _tidied(sweep: Sweep, copy: WorkCopy | None, changed: list[str]) -> Sweep:
    """Forgives a command as its author tried it, with `bee-team sweep`, and a script that only the command names."""
    command = _from_the_top(sweep.command, copy) if copy else sweep.command
    command = re.sub(r"\Abee-team\s+sweep\s+(?:--\s+)?(?=\S)", "", command)
    if copy and copy.basedir and copy.basedir in command:
        raise Malformed("sweep.command: do not name the other copy. The engine runs the sweep in both by itself.")
    return Sweep(command=command, files=sweep.files or [path for path in changed if path in command])


def _with_calls(sweep: sweeps.Sweep, handoff: Handoff, solver: RunStep | None) -> sweeps.SweepGiven:
    """`solver` is the step whose patch the sweep's author was shown."""
    calls = {one.id: sweeps.Call(one.judgement, one.reason) for one in handoff.judged}
    return sweeps.SweepGiven(sweep, solver.patch if solver else "", calls)


def _patch_paths(
    states: States, step: str, claims: list[Claim], changed: list[str], against: str, source: str
) -> list[str]:
    """Returns the changed files that are no check's. One with a check's tests beside changed code is both."""
    all_claims = [*claims, *states.run.lane_claims(states.run.steps[step].step.lane)]
    of_checks = {path for claim in all_claims for path in claim.files}
    for path in {path for claim in all_claims for path in overlays.source_files(states, claim)}:
        if edited_tests.changes_code(states.snapshots, against, source, path):
            of_checks.remove(path)
    return [path for path in changed if path not in of_checks]


def _with_mended_tests_as_patch(
    states: States, claims: list[Claim], against: str, source: str
) -> tuple[list[Claim], list[str]]:
    """A solver that has changed nothing but its check's files, and old tests among them, has mended those tests."""
    edits = edited_tests.between(states.snapshots, against, source)
    own = {path for claim in claims if not claim.finding for path in claim.files}
    mended = [path for path, edit in edits.items() if path in own and edited_tests.rewrites_tests(edit)]
    return [dataclasses.replace(c, files=[path for path in c.files if path not in mended]) for c in claims], mended


def _from_the_top(command: str, copy: WorkCopy) -> str:
    """The engine runs a check from the top of its own copy, so a first `cd` into the worker's is dropped."""
    spellings = "|".join(map(re.escape, (copy.path, shlex.quote(copy.path), f'"{copy.path}"')))
    return re.sub(rf"\Acd\s+(?:{spellings})/?\s*&&\s*", "", command)


def _refuse_what_cannot_run(live: LiveRun, step: str, check: Check, copy: WorkCopy | None) -> None:
    run = live.run
    if copy and copy.basedir and copy.basedir in check.command:
        raise Malformed("check.command: do not name the other copy. The engine runs the check in both by itself.")
    if check.timeout > run.settings.proof.check_seconds:
        raise Malformed(f"check.timeout: the limit is {run.settings.proof.check_seconds} seconds.")
    no_one_can_allow = not (run.settings.can_ask or run.abilities.asks_client_for_permission)
    if run.steps[step].step.solves and no_one_can_allow and not consent.covers(live.folder, check.command):
        raise Malformed(
            "check.command: the user has not allowed this command, so it was not run. Give one that your brief names "
            f"as allowed. The user can allow this one with: {consent.flags_for([check.command])}"
        )


def _in_copy(given: str, copy: WorkCopy | None) -> str:
    """The path from the project's root, also if the worker gave an absolute one into its copy."""
    return os.path.normpath(os.path.relpath(given, copy.path) if copy and os.path.isabs(given) else given)


def _files(
    states: States, check: Check | Sweep, copy: WorkCopy | None, against: str, source: str, changed: list[str]
) -> list[str]:
    """The check's files, which are laid over both states of the project. So none may be only code under test."""
    found: list[str] = []
    field = "sweep" if isinstance(check, Sweep) else "check"
    for given in check.files:
        path = _in_copy(given, copy)
        inside = [one for one in changed if one.startswith(f"{path}/")]
        exists = inside or path in changed or states.snapshots.read(source, path) is not None  # or was deleted
        if path == "." or not exists:
            where = "your copy" if copy else "the project"
            raise Malformed(f'{field}.files: "{one_line(given, 200)}" is no file in {where}, or git ignores it.')
        for one in inside or [path]:
            # The project's own code may be called verify.py or checks.js too.
            is_script = is_check_file(one) and (one in changed or mentions(check.command, one))
            has_tests = is_test_file(one) or edited_tests.has_inline_tests(states.snapshots, source, one)
            if has_tests or is_script or states.snapshots.read(against, one) is None:
                found.append(one)
            elif one in changed:
                raise Malformed(
                    f"{field}.files: {one_line(one, 200)} is the project's own code, with no tests in it. "
                    f"Put the {field} in a test file, or in a new file."
                )
    if len(found) > _MAX_FILES:
        raise Malformed(f"{field}.files: there are {len(found)}, and the limit is {_MAX_FILES}.")
    return list(dict.fromkeys(found))
