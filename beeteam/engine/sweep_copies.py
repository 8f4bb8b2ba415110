"""Keeps the two copies of a sweep's author ready: at the latest patch, and with a note for `bee-team sweep`."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from pydantic import BaseModel

from beeteam.copies import work
from beeteam.copies.places import Slot
from beeteam.engine import sweep_loans
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.run.claims import WorkCopy
from beeteam.run.events.proof import CopyMade
from beeteam.run.sweeps import Sweep

_NOTE = "sweep"


class Side(BaseModel):
    """One of the two copies, with the variables that a command needs in it."""

    path: str
    env: dict[str, str]


class TwoCopies(BaseModel):
    """All that `bee-team sweep` needs, since it may run in a sandbox and far from the project."""

    run: str  # the folder of the run that has leased them
    changed: Side
    base: Side
    snapshot: str
    paths: list[str]  # of the files that the change touches

    @classmethod
    def around(cls, folder: Path) -> TwoCopies:
        """Returns the copies of the worker that works in the folder. Raises Refusal if it is no such folder."""
        slot = Slot.around(folder)
        note = slot.read_for_lessee(_NOTE) if slot else None
        if not note:
            raise Refusal("Run this in the copy of a reviewer or a challenger: a `workdir` of bee-team status --json.")
        return cls.model_validate(note)


def tend(live: LiveRun) -> None:
    """Updates the copies of the steps that are under way or about to be."""
    states = States(live.folder, live.run)
    for step, progress in live.run.steps.items():
        if progress.settled or not (progress.copy and progress.copy.path):
            continue
        if progress.sweep and progress.sweep.owes_answer and Path(progress.copy.path).is_dir():
            _lay_sweep(states, progress.sweep.sweep, progress.copy)
            _bring_up_to_date(live, states, step, progress.copy)
        _leave_note(states, step, progress.copy)


def _lay_sweep(states: States, sweep: Sweep, copy: WorkCopy) -> None:
    """A copy that was lost and made anew gets the sweep back."""
    lost = [path for path in sweep.files if not Path(copy.path, path).exists()]
    if lost:
        with_sweep = states.snapshots.overlay(copy.snapshot, sweep.source, lost)
        work.put_back(states.snapshots, copy.snapshot, with_sweep, Path(copy.path))


def _bring_up_to_date(live: LiveRun, states: States, step: str, copy: WorkCopy) -> None:
    """The worker may be waiting in the copy, so the mend is written into it."""
    snapshots = states.snapshots
    latest = states.subject_of(step).candidate
    if latest in ("", copy.snapshot):
        return
    work.put_back(snapshots, copy.snapshot, latest, Path(copy.path))
    prepared = snapshots.overlay(copy.prepared, latest, snapshots.changed(copy.snapshot, latest))
    live.record(CopyMade(step, dataclasses.replace(copy, snapshot=latest, prepared=prepared)))


def _leave_note(states: States, step: str, copy: WorkCopy) -> None:
    """A slot passes from step to step, so an earlier step's note is taken away."""
    slot = Slot.around(Path(copy.path))
    base_slot = Slot.around(Path(copy.basedir))
    if not (slot and slot.lease):
        return
    if not copy.lent:
        sweep_loans.forget(slot)
    if not (copy.basedir and base_slot):
        slot.forget(_NOTE)
        return
    base_slot.forget(_NOTE)
    sweep_loans.forget(base_slot)
    copies = TwoCopies(
        run=slot.lease.run,
        changed=Side(path=copy.path, env=copy.env),
        base=Side(path=copy.basedir, env=copy.base_env),
        snapshot=copy.snapshot,
        paths=[],
    )
    if {**(slot.read(_NOTE) or {}), "paths": []} != copies.model_dump():
        copies.paths = states.snapshots.changed(states.subject_of(step).base, copy.snapshot)
        slot.write(_NOTE, copies.model_dump())
