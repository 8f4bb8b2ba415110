"""Leases a copy of the project for each step that needs one, reads the work from it, and gives it back."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Collection
from pathlib import Path

from beeteam.copies import disk, places, upgrade, work
from beeteam.copies.places import Lease, Slot
from beeteam.copies.pool import Copy
from beeteam.engine import sweep_loans
from beeteam.engine.actions.verdict import stored_verdict
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.states import States, write_file
from beeteam.engine.transaction import LiveRun
from beeteam.errors import CannotRun, Refusal
from beeteam.repo.snapshots import Snapshots
from beeteam.run import schedule
from beeteam.run.claims import Claim, WorkCopy
from beeteam.run.events.proof import CopyMade
from beeteam.run.events.steps import Failed
from beeteam.run.events.user import Say
from beeteam.run.flow import repeats
from beeteam.run.state import Run, RunStep
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

_EVERYTHING = ["."]


def take(states: States, step: str, include: Collection[str] = ()) -> str:
    """Returns a snapshot of the work in the step's copy, and notes what was left out of it.

    `include` names files that count as work in any case, besides those that the step's handoffs have named.
    """
    copy = states.run.steps[step].copy
    if not copy or not _slot_of(states.folder, copy.path):
        raise Refusal(f"The copy of {step} is gone, so its changes cannot be read. Run the step again.")
    named = [*include, *included(states.folder, step)]
    taken = work.take(states.snapshots, Path(copy.path), named, suites.output_files(states.folder))
    if taken.left_out != left_out(states.folder, step):
        side_files.LEFT_OUT.of(step).write(states.folder, taken.left_out)
    # A lent file that a check names has become that check's.
    only_lent = [path for path in copy.lent if path not in include]
    return states.snapshots.overlay(taken.snapshot, copy.snapshot, only_lent)


def included(folder: RunFolder, step: str) -> list[str]:
    """Returns the files and folders that the step's handoffs have named as its work."""
    return side_files.INCLUDED.of(step).read(folder) or []


def note_included(folder: RunFolder, step: str, paths: Collection[str]) -> None:
    """Has `take` count those files and folders as work from now on."""
    if paths:
        side_files.INCLUDED.of(step).write(folder, sorted({*included(folder, step), *paths}))


def left_out_of_patches(folder: RunFolder, run: Run) -> dict[str, str]:
    """Returns what `left_out` does, for all the steps that write patches."""
    steps = (step for step, progress in run.steps.items() if progress.step.solves or progress.patch)
    return {path: reason for step in steps for path, reason in left_out(folder, step).items()}


def left_out(folder: RunFolder, step: str) -> dict[str, str]:
    """Returns the files that changed in the step's copy and are no part of its work, each with the reason."""
    return side_files.LEFT_OUT.of(step).read(folder) or {}


def provide(live: LiveRun) -> None:
    """Makes the copies of the steps that are about to start. By hand, any that is ready may be."""
    run = live.run
    if run.session.id:
        ready = schedule.due(run)
    else:
        ready = [step for step in run.steps if schedule.step_state(run, step) == "ready"]
    for step in ready:
        progress = run.steps[step]
        if progress.step.copy and _lacks_its_copy(live.folder, progress):
            clear_away(live)  # A copy that an earlier step is done with is warm.
            _make(live, progress)
    for step, progress in run.steps.items():
        # Once in a round, so that a solver can take out the test of a gap that it declines.
        laid = side_files.CHECKS_LAID.of(step)
        if progress.sent_back and not progress.settled and laid.read(live.folder) != progress.order:
            lay_frozen_checks(live, step)
            _lend_sweep(live, progress)
            laid.write(live.folder, progress.order)


def _lend_sweep(live: LiveRun, progress: RunStep) -> None:
    loan = stored_verdict(live.folder, progress.step.lane).loan
    sweeps = [each.sweep for each in live.run.lane_sweeps(progress.step.lane).values()]  # A redo has dropped some.
    if loan and progress.step.solves and loan.sweep in sweeps:
        sweep_loans.lend(live, progress.step.id, loan)


def _lacks_its_copy(folder: RunFolder, progress: RunStep) -> bool:
    if not progress.copy:
        return True
    return bool(progress.copy.path) and not _slot_of(folder, progress.copy.path)


def _slot_of(folder: RunFolder, path: str) -> Slot | None:
    """Returns the slot of the copy, if the copy exists and is still the run's."""
    if not os.path.isdir(path):
        return None
    slot = Slot.around(Path(path))
    if not slot or slot.path.parent == upgrade.old_home(folder.root, folder.name):
        return slot
    lease = slot.lease
    if lease and lease.run == _lessee(folder):
        return slot
    return None


def _lessee(folder: RunFolder) -> str:
    """Returns the name under which the run leases copies."""
    return str(folder.path.resolve())


def _make(live: LiveRun, progress: RunStep) -> None:
    referee = Referee(live.folder, live.run)
    step = progress.step
    lease = Lease(_lessee(live.folder), str(live.folder.root))
    try:
        subject = referee.subject_of(step.id)
        snapshot = subject.candidate or subject.base
        made = _prepared(referee, referee.pool.lease(snapshot, lease))
        base_copy = None
        if subject.candidate:
            base_copy = _prepared(referee, referee.pool.lease(subject.base, lease))
        record = _record_of(referee, snapshot, made, base_copy)
    except Refusal as error:
        if step.solves or step.blind or live.run.head:
            live.record(Failed(step.id, f"it could not be given a copy. {one_line(str(error), 400)}"))
        else:
            live.record(Say(f"{step.id} has no copy, and only reads the project. {error}"))
            live.record(CopyMade(step.id, WorkCopy("", "")))
        return
    if progress.copy and progress.copy.snapshot == snapshot:
        _restore_patch(referee, progress, record)
    side_files.CHECKS_LAID.of(step.id).path(live.folder).unlink(missing_ok=True)
    live.record(CopyMade(step.id, record))
    is_first_copy = not any(each.copy for each in live.run.steps.values() if each is not progress)
    if made.problem and is_first_copy:
        live.record(Say(made.problem))
    lay_frozen_checks(live, step.id)


def _restore_patch(states: States, progress: RunStep, copy: WorkCopy) -> None:
    """Gives the copy that replaces a lost one the patch that the step has handed off, with its own checks."""
    if not progress.patch:
        return
    handed_off = progress.patch
    for claim in states.run.claims:
        if claim.step == progress.step.id:
            handed_off = states.snapshots.overlay(handed_off, claim.source, claim.files)
    work.put_back(states.snapshots, copy.snapshot, handed_off, Path(copy.path))


def renew(live: LiveRun, step: str) -> None:
    """Gives the step's copy what the run's settings now ask for. Its path and the work in it stay."""
    referee = Referee(live.folder, live.run)
    copy = live.run.steps[step].copy
    slot = None
    if copy:
        slot = _slot_of(live.folder, copy.path)
    if not copy or not slot:
        return
    # The work is noted first, so that it outlasts a crash while the copy is made anew.
    saved_work = side_files.WORK_TO_RESTORE.of(step)
    work_so_far = saved_work.read(live.folder) or work.take(referee.snapshots, Path(copy.path), _EVERYTHING).snapshot
    saved_work.write(live.folder, work_so_far)
    made = _prepared(referee, referee.pool.renew(copy.snapshot, slot))
    base_copy = None
    base_slot = _slot_of(live.folder, copy.basedir)
    if base_slot:
        base_copy = _prepared(referee, referee.pool.renew(referee.subject_of(step).base, base_slot))
    record = _record_of(referee, copy.snapshot, made, base_copy)
    work.put_back(referee.snapshots, copy.prepared, work_so_far, made.path)
    live.record(CopyMade(step, dataclasses.replace(record, lent=copy.lent)))
    saved_work.write(live.folder, None)


def _prepared(referee: Referee, copy: Copy) -> Copy:
    try:
        referee.install(copy)
        referee.prepare(copy)
    except CannotRun as why:
        return dataclasses.replace(copy, problem=str(why))
    return copy


def _record_of(referee: Referee, snapshot: str, made: Copy, base_copy: Copy | None) -> WorkCopy:
    prepared = snapshot
    if referee.settings.setup:
        prepared = work.take(referee.snapshots, made.path, _EVERYTHING).snapshot
    shared = [str(copy.path / path) for copy in filter(None, [made, base_copy]) for path in copy.shared]
    record = WorkCopy(str(made.path), snapshot, prepared, shared, made.env)
    if base_copy:
        return dataclasses.replace(record, basedir=str(base_copy.path), base_env=base_copy.env)
    return record


def lay_frozen_checks(live: LiveRun, step: str) -> None:
    """Puts the files of others' open checks into a solver's copy, so that it can run them. Its own files stay."""
    run = live.run
    progress = live.run.steps[step]
    if not (progress.copy and progress.copy.path and progress.step.solves):
        return
    snapshots = States(live.folder, run).snapshots
    for claim in run.lane_claims(progress.step.lane):
        if claim.step != step and claim.finding not in run.refuted:
            _lay_files(snapshots, claim, progress.copy)


def _lay_files(snapshots: Snapshots, claim: Claim, copy: WorkCopy) -> None:
    """Writes those of the check's files that the solver has not changed."""
    for path in claim.files:
        target = Path(copy.path, path)
        content = snapshots.read(claim.source, path)
        if content is None or not target.resolve().is_relative_to(copy.path):
            continue
        is_regular_file = target.is_file() and not target.is_symlink()
        if not is_regular_file or target.read_bytes() == snapshots.read(claim.against, path):
            write_file(target, content)


def clear_away(live: LiveRun) -> None:
    """Gives back the copies of steps that have ended and cannot come back."""
    run = live.run
    going_on = [progress for progress in run.steps.values() if _may_go_on(run, progress)]
    needed = {Slot.around(Path(path)) for path in _paths(going_on)}
    for home in homes(live.folder, run):
        for slot, lease in places.leases(home).items():
            if lease.run == _lessee(live.folder) and slot not in needed:
                places.give_back(slot)
    if not needed:
        disk.remove(upgrade.old_home(live.root, run.name))


def _may_go_on(run: Run, progress: RunStep) -> bool:
    if run.result:
        return False
    return not progress.final or repeats.may_come_back(run, progress)


def homes(folder: RunFolder, run: Run) -> set[Path]:
    """Returns the folders in which the run has copies. One that was resumed in another session may have two."""
    base = run.recipe.base(folder.root)
    sandbox_folder = run.session.sandbox_folder
    present = places.home_of(base, places.place_for(base, Path(sandbox_folder) if sandbox_folder else None))
    slots = filter(None, (Slot.around(Path(path)) for path in _paths(run.steps.values())))
    return {present, *(slot.path.parent for slot in slots)} - {upgrade.old_home(folder.root, folder.name)}


def _paths(steps: Collection[RunStep]) -> list[str]:
    copies = (progress.copy for progress in steps if progress.copy)
    return [path for copy in copies for path in (copy.path, copy.basedir) if path]
