"""Lends a sweep to the solver that must mend its patch, so that it can try a mend before it hands off."""

from __future__ import annotations

import dataclasses
import gzip
from pathlib import Path

from pydantic import BaseModel

from beeteam.copies import work
from beeteam.copies.places import Slot
from beeteam.engine.referee import suites
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.proof.sweep.comparing import Baseline
from beeteam.proof.sweep.printed import Printed, baseline_from
from beeteam.run.events.proof import CopyMade
from beeteam.run.sweeps import Call, Loan
from beeteam.store import files

_NOTE = "loan"


class LentSweep(BaseModel):
    """All that `bee-team sweep` needs in a solver's copy, since it may run in a sandbox and far from the project."""

    run: str  # the folder of the run that has leased the copy
    path: str
    env: dict[str, str]
    calls: dict[str, Call]

    @classmethod
    def around(cls, folder: Path) -> LentSweep | None:
        """Returns the sweep that is lent to the worker in the folder, if one is."""
        slot = Slot.around(folder)
        note = slot.read_for_lessee(_NOTE) if slot else None
        if note:
            return cls.model_validate(note)
        return None

    def baseline(self) -> Baseline:
        """Returns what the sweep printed on the base, when the engine ran it."""
        slot = Slot.around(Path(self.path))
        assert slot
        return baseline_from(lambda attempt: Printed(gzip.decompress(_output_file(slot, attempt).read_bytes())))


def lend(live: LiveRun, step: str, loan: Loan) -> None:
    """Puts the sweep's files into the solver's copy, where neither they nor what it writes count as work."""
    copy = live.run.steps[step].copy
    slot = Slot.around(Path(copy.path)) if copy and copy.path else None
    if not (copy and slot and slot.lease) or copy.snapshot != loan.base:
        return
    snapshots = States(live.folder, live.run).snapshots
    with_sweep = snapshots.overlay(copy.snapshot, loan.sweep.source, loan.sweep.files)
    work.put_back(snapshots, copy.snapshot, with_sweep, Path(copy.path))
    suites.note_output(live.folder, loan.written)
    for attempt, name in enumerate(loan.outputs, 1):
        files.replace(_output_file(slot, attempt), (live.folder.path / name).read_bytes(), durable=False)
    lent = LentSweep(run=slot.lease.run, path=copy.path, env=copy.env, calls=loan.calls)
    slot.write(_NOTE, lent.model_dump())
    live.record(CopyMade(step, dataclasses.replace(copy, lent=sorted({*copy.lent, *loan.sweep.files}))))


def forget(slot: Slot) -> None:
    """Takes an earlier step's loan out of a slot that has passed to another step."""
    slot.forget(_NOTE)


def _output_file(slot: Slot, attempt: int) -> Path:
    return slot.notes / f"{_NOTE}-{attempt}.gz"
