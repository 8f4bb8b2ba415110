"""Takes the checks and the patch of a handoff from its worker's copy. No model types a diff or a file."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex
from typing import NamedTuple

from beeteam.copies.users_work import Overlap
from beeteam.engine import work_copies
from beeteam.engine.referee import consent, overlays
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import Finding, Handoff, Sweep
from beeteam.proof import edited_tests, layout
from beeteam.proof.check_files import is_check_file, mentions
from beeteam.run import sweeps
from beeteam.run.checks import Check
from beeteam.run.claims import Claim, WorkCopy
from beeteam.run.events.proof import ClaimsMade
from beeteam.run.state import Run, RunStep
from beeteam.text import one_line

MAX_CHECKS = 20
_MAX_FILES = 50


class _Work(NamedTuple):
    """What a worker has left in its copy. One with no copy has changed nothing."""

    copy: WorkCopy | None
    against: str  # the snapshot that it was given
    source: str  # the snapshot that it has left
    changed: list[str]


def are_tested(run: Run, step: str) -> bool:
    """Says whether the engine will run this step's checks."""
    return any(run.steps[later].step.action == "checks" for later in run.descendants(step))


def _adds_tests(run: Run, step: str) -> bool:
    """Says whether the tests that the step's worker leaves in its copy are judged with the user's change."""
    return any(run.steps[later].step.action == "change" for later in run.descendants(step))


def of_handoff(live: LiveRun, step: str, handoff: Handoff) -> ClaimsMade | None:
    """Returns the handoff's checks, patch and sweep, or None if the engine has nothing of it to test.

    Raises Malformed for a check that cannot be run as it is given. The handoff's checks are tidied in place.
    """
    run = live.run
    progress = live.run.steps[step]
    if not (are_tested(run, step) or _adds_tests(run, step)):
        return None
    copy = None
    if progress.copy and progress.copy.path:
        copy = progress.copy
    if copy:
        _tidy_commands(handoff, copy)
    checks = _new_checks(run, step, handoff)
    runnable: list[Check | Sweep] = [*checks.values(), *filter(None, [handoff.sweep])]
    if not (copy or runnable):
        return None
    states = States(live.folder, run)
    try:
        subject = states.subject_of(step)
        against = copy.snapshot if copy else subject.candidate or subject.base
        named = [_in_copy(path, copy) for each in runnable for path in each.files]
        source = work_copies.take(states, step, named) if copy else against
    except Overlap as overlap:
        raise Malformed(str(overlap)) from None
    except Refusal as error:
        if runnable:
            raise Malformed(f"check: {error}") from None
        return None
    changed = []
    if copy:
        changed = states.snapshots.changed(copy.prepared, source)
    work = _Work(copy, against, source, changed)
    on_change = subject.is_users or bool(copy and copy.basedir)
    claims = [_claim(live, states, step, finding, check, work) for finding, check in checks.items()]
    if on_change:
        claims = [dataclasses.replace(claim, about="change") for claim in claims]
    sweep = _sweep(states, step, handoff, work)
    patch = ""
    paths = []
    if not on_change or _adds_tests(run, step):
        paths = _patch_paths(states, step, claims, sweep, work)
    if progress.step.solves and not paths:
        claims, paths = _with_mended_tests_as_patch(states, claims, work)
    if paths:
        patch = states.snapshots.overlay(against, source, paths)
    declined = {gap.id: gap.reason for gap in handoff.declined}
    if not (claims or patch or progress.patch or declined or sweep):
        return None
    swept = None
    if sweep:
        swept = _with_calls(sweep, handoff, run.steps.get(subject.author))
    disputed = {dispute.id: dispute.reason for dispute in handoff.disputed}
    return ClaimsMade(step, claims, patch, declined, swept, disputed)


def _tidy_commands(handoff: Handoff, copy: WorkCopy) -> None:
    holders: list[Handoff | Finding] = [handoff, *handoff.findings]
    for holder in holders:
        if holder.check:
            holder.check = dataclasses.replace(holder.check, command=_from_the_top(holder.check.command, copy))


def _new_checks(run: Run, step: str, handoff: Handoff) -> dict[str, Check]:
    """Returns the checks that the lane does not have yet, by their finding's id. The bug's own is under ""."""
    spec = run.steps[step].step
    known = {claim.finding for claim in run.lane_claims(spec.lane) if claim.about != "earlier"}
    checks = {finding.id: finding.check for finding in handoff.findings if finding.check and finding.id not in known}
    if spec.blind:
        for index, finding in enumerate(handoff.findings):
            if not finding.check:
                raise Malformed(
                    f"findings[{index}].check: each finding of this step needs a check. Give one, or drop it."
                )
    elif handoff.check:
        checks[""] = handoff.check
    if len(checks) > MAX_CHECKS:
        raise Malformed(f"findings: {len(checks)} have a check, and the limit is {MAX_CHECKS}. Keep the gravest.")
    return checks


def _claim(live: LiveRun, states: States, step: str, finding: str, check: Check, work: _Work) -> Claim:
    _refuse_what_cannot_run(live, step, check, work.copy)
    check = dataclasses.replace(check, files=_files(states, check, work))
    lane = live.run.steps[step].step.lane
    return Claim(**vars(check), step=step, source=work.source, against=work.against, finding=finding, lane=lane)


def _sweep(states: States, step: str, handoff: Handoff, work: _Work) -> sweeps.Sweep | None:
    """Returns the handoff's sweep, or else the one that the step gave before."""
    if handoff.sweep:
        tidied = _tidied(handoff.sweep, work.copy, work.changed)
        return sweeps.Sweep(tidied.command, _files(states, tidied, work), work.source)
    earlier = states.run.steps[step].sweep
    return earlier.sweep if earlier else None


def _tidied(sweep: Sweep, copy: WorkCopy | None, changed: list[str]) -> Sweep:
    """Forgives a command as its author tried it, with `bee-team sweep`, and a script that only the command names."""
    command = _from_the_top(sweep.command, copy) if copy else sweep.command
    command = re.sub(r"\Abee-team\s+sweep\s+(?:--\s+)?(?=\S)", "", command)
    if copy and copy.basedir and copy.basedir in command:
        raise Malformed("sweep.command: do not name the other copy. The engine runs the sweep in both by itself.")
    return Sweep(command=command, files=sweep.files or [path for path in changed if path in command])


def _with_calls(sweep: sweeps.Sweep, handoff: Handoff, solver: RunStep | None) -> sweeps.SweepGiven:
    """Returns the sweep with its author's judgements. `solver` is the step whose patch the sweep's author was shown."""
    calls = {call.id: sweeps.Call(call.judgement, call.reason) for call in handoff.judged}
    return sweeps.SweepGiven(sweep, solver.patch if solver else "", calls)


def _patch_paths(states: States, step: str, claims: list[Claim], sweep: sweeps.Sweep | None, work: _Work) -> list[str]:
    """Returns the changed files that are no check's or sweep's. One with a check's tests beside changed code counts."""
    all_claims = [*claims, *states.run.lane_claims(states.run.steps[step].step.lane)]
    not_of_patch = {path for claim in all_claims for path in claim.files}
    for path in {path for claim in all_claims for path in overlays.source_files(states, claim)}:
        if edited_tests.changes_code(states.snapshots, work.against, work.source, path):
            not_of_patch.remove(path)
    if sweep:
        not_of_patch.update(sweep.files)
    return [path for path in work.changed if path not in not_of_patch]


def _with_mended_tests_as_patch(states: States, claims: list[Claim], work: _Work) -> tuple[list[Claim], list[str]]:
    """Moves the old tests that a solver has rewritten from its check to its patch. Returns the claims, and those paths.

    A solver that has changed nothing but its check's files, and old tests among them, has mended those tests.
    """
    edits = edited_tests.between(states.snapshots, work.against, work.source)
    of_own_check = {path for claim in claims if not claim.finding for path in claim.files}
    mended = [path for path, edit in edits.items() if path in of_own_check and edited_tests.rewrites_tests(edit)]
    without_them = []
    for claim in claims:
        files = [path for path in claim.files if path not in mended]
        without_them.append(dataclasses.replace(claim, files=files))
    return without_them, mended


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


def _in_copy(path: str, copy: WorkCopy | None) -> str:
    """Returns the path from the project's root, also if the worker gave an absolute one into its copy."""
    if copy and os.path.isabs(path):
        path = os.path.relpath(path, copy.path)
    return os.path.normpath(path)


def _files(states: States, check: Check | Sweep, work: _Work) -> list[str]:
    """Returns the check's files, which are laid over both states of the project. None may be only code under test."""
    files: list[str] = []
    field = "sweep" if isinstance(check, Sweep) else "check"
    for named in check.files:
        for path in _files_at(states, named, work, field):
            if _may_belong_to_check(states, path, check.command, work):
                files.append(path)
            elif path in work.changed:
                raise Malformed(
                    f"{field}.files: {one_line(path, 200)} is the project's own code, with no tests in it. "
                    f"Put the {field} in a test file, or in a new file."
                )
    if len(files) > _MAX_FILES:
        raise Malformed(f"{field}.files: there are {len(files)}, and the limit is {_MAX_FILES}.")
    return list(dict.fromkeys(files))


def _files_at(states: States, named: str, work: _Work, field: str) -> list[str]:
    """Returns the file that the worker has named, or the changed files in that folder. A deleted file counts."""
    path = _in_copy(named, work.copy)
    inside = [changed for changed in work.changed if changed.startswith(f"{path}/")]
    exists = inside or path in work.changed or states.snapshots.read(work.source, path) is not None
    if path == "." or not exists:
        where = "your copy" if work.copy else "the project"
        raise Malformed(f'{field}.files: "{one_line(named, 200)}" is no file in {where}, or git ignores it.')
    return inside or [path]


def _may_belong_to_check(states: States, path: str, command: str, work: _Work) -> bool:
    # The project's own code may be called verify.py or checks.js too.
    is_script = is_check_file(path) and (path in work.changed or mentions(command, path))
    is_test = layout.is_test(states.snapshots, path, work.against, work.source)
    has_tests = is_test or edited_tests.has_inline_tests(states.snapshots, work.source, path)
    return has_tests or is_script or states.snapshots.read(work.against, path) is None
