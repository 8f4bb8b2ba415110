"""Runs a sweep on states of the project, and keeps what it prints."""

from __future__ import annotations

import functools
import gzip
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from beeteam.engine.referee.running import Referee
from beeteam.proof.recording import record
from beeteam.proof.sweep import comparing, lines
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.proof.sweep.comparing import Baseline, Lines
from beeteam.proof.sweep.printed import Printed, baseline_from, compared
from beeteam.run.sweeps import Sweep
from beeteam.store import files

_SPARE_SECONDS = 20


class _Stored(NamedTuple):
    name: str  # of the file with its lines
    code: int | None
    errors: str
    seconds: float
    written: Sequence[str] = ()  # the files that it added or changed in the copy


class SweepRuns:
    """One sweep against one base. Its methods raise CannotRun, and `printed.Unusable`."""

    def __init__(self, referee: Referee, sweep: Sweep, base: str) -> None:
        self.referee = referee
        self.sweep = sweep
        self.base = base
        self._limit = min(lines.MAX_SECONDS, referee.settings.check_seconds)

    @functools.cached_property
    def baseline(self) -> Baseline:
        """What the sweep prints on the base, from more than one run."""
        return baseline_from(lambda attempt: self._printed(self.base, self._limit, attempt))

    def baseline_files(self) -> list[str]:
        """Returns the files in the run's folder that hold what each run on the base printed."""
        return [self._stored(self.base, self._limit, attempt).name for attempt in (1, 2)]

    def written_files(self, snapshot: str) -> set[str]:
        """Returns the files that the sweep writes, on the base or on a snapshot that it has run on."""
        return {*self._stored(self.base, self._limit, 1).written, *self._stored(snapshot, 2 * self._limit, 1).written}

    def on(self, snapshot: str) -> Printed:
        """Returns what the sweep prints on the snapshot.

        A patch gets twice the time, so that a sweep near its limit does not lose lines to a busy machine.
        """
        return self._printed(snapshot, 2 * self._limit)

    def behaviour(self, snapshot: str) -> Behaviour:
        """Returns what the snapshot changes."""
        return compared(self.baseline, self.on(snapshot))

    def lines_on(self, snapshot: str) -> Lines:
        """Returns the lines that the sweep prints on the snapshot."""
        return self.on(snapshot).lines_within_limits()

    def on_variant(self, variant: str, of: str) -> Printed:
        """Runs it on code that the engine has altered. That may loop, so it gets little more time than `of` took."""
        return self._printed(variant, min(self._limit, _SPARE_SECONDS + 3 * self.on(of).seconds))

    def notices(self, variant: str, of: str) -> bool:
        """Returns whether the sweep prints anything else on a variant of that snapshot."""
        return comparing.differs(self.baseline, self.lines_on(of), self.on_variant(variant, of).lines())

    def _printed(self, snapshot: str, timeout: float, attempt: int = 1) -> Printed:
        stored = self._stored(snapshot, timeout, attempt)
        output = gzip.decompress((self.referee.folder.path / stored.name).read_bytes())
        return Printed(output, stored.code, stored.errors, stored.seconds)

    def _stored(self, snapshot: str, timeout: float, attempt: int) -> _Stored:
        sweep = self.sweep
        state = self.referee.snapshots.overlay(snapshot, sweep.source, sweep.files)
        key = ["sweep", state, sweep.command, attempt]
        return _Stored(*self.referee.once(key, lambda: self._run(state, timeout)))

    def _run(self, state: str, timeout: float) -> _Stored:
        referee = self.referee
        referee.require_permission(self.sweep.command)
        writable = referee.run.session.sandbox_folder or None
        with referee.copy_of(state) as copy:
            mark = referee.pool.mark(copy)
            printed = record(referee.order(self.sweep.command, copy, timeout=timeout), referee.carry_out, writable)
            written = referee.pool.written_since(mark)
        name = f"results/{hashlib.sha256(printed.output).hexdigest()[:24]}.gz"
        files.replace(referee.folder.path / name, gzip.compress(printed.output, compresslevel=1))
        return _Stored(name, printed.code, printed.errors, printed.seconds, written)
