"""Runs a change's own tests without its source, and without each part of it."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Collection, Sequence

from beeteam.engine.actions.change.sources import Sources
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.proof import selection
from beeteam.proof.change import noticing, own_tests
from beeteam.proof.change.noticing import Effect, OutOfTime, SourcePart
from beeteam.proof.change.own_tests import Shown
from beeteam.proof.rehearsal import WHOLE_SUITE
from beeteam.proof.results import SuiteRun

# Code without one of its parts may never end. It gets this many times as long as the whole change took, or the least.
_PATIENCE = 10
_LEAST_SECONDS = 20


class Examination:
    """Examines a change by which the suite loses nothing. `flaky` are the tests whose failure says nothing."""

    def __init__(self, referee: Referee, sources: Sources, flaky: Collection[str]) -> None:
        self._referee = referee
        self._sources = sources
        self._flaky = flaky
        self._base = suites.run(referee, sources.base)
        self._whole = suites.run(referee, sources.candidate)
        self._edited = self._run_edited_tests()
        self._failed_before: set[str] = set()  # the tests that have not passed without some part
        self._deadline = math.inf

    def take_back_parts(self, parts: Sequence[SourcePart]) -> noticing.Findings:
        """Returns the parts that no test notices, as far as the config's time limit allows."""
        self._deadline = time.monotonic() + self._referee.settings.prove_seconds
        return noticing.search(parts, self._take_back)

    def without_source(self) -> Shown:
        """Returns which of the change's tests fail without its source. One failure alone may be chance."""
        if not self._sources.edits:
            return Shown([], [])
        state = self._sources.only_tests
        reference = self._edited or self._whole
        written = own_tests.written(self._base, self._whole, self._sources.edits)
        if state == self._sources.candidate:
            return Shown([], [test.name for test in written])
        if not reference.named:
            fails = self._base.code == 0 and all(self._again(reference, state, attempt).code != 0 for attempt in (1, 2))
            return Shown([WHOLE_SUITE] if fails else [], [])
        first = own_tests.shown(reference, self._again(reference, state), written)
        proving = [name for name in first.proving if name not in self._flaky]
        if proving and self._failed_before.isdisjoint(proving):
            second = own_tests.shown(reference, self._again(reference, state, attempt=2), written)
            proving = [name for name in proving if name in second.proving]
        return Shown(proving, first.either_way)

    def _run_edited_tests(self) -> SuiteRun | None:
        """Returns the run of just the test files that the change edits, if they can be run apart and pass so."""
        tests = own_tests.in_edited_files(self._whole, self._sources.edits)
        files = list(dict.fromkeys(dataclasses.replace(test, title="") for test in tests))
        suite = self._referee.settings.suite
        if not files or not suite or suite.junit or len(tests) == len(self._whole.passing):
            return None
        with self._referee.pool.borrow(self._sources.candidate) as copy:
            command = selection.only(suite.run, files, copy.path)
        if not command:
            return None
        ran = suites.run(self._referee, self._sources.candidate, command=command)
        if not {test.name for test in tests} <= set(ran.passing):
            return None
        return ran

    def _take_back(self, group: Sequence[SourcePart]) -> Effect:
        state = self._sources.without(group)
        effect = Effect("unnoticed")
        for reference in filter(None, [self._edited, self._whole]):
            if time.monotonic() >= self._deadline:
                raise OutOfTime
            ran = self._again(reference, state)
            if state != self._sources.only_tests:
                self._failed_before.update(set(reference.passing) - set(ran.passing))
            effect = noticing.effect_of(reference, ran, self._flaky)
            if effect.kind != "unnoticed":
                break
        return effect

    def _again(self, reference: SuiteRun, state: str, attempt: int = 1) -> SuiteRun:
        """Runs the reference's command on another state of the project."""
        suite = self._referee.settings.suite
        assert suite
        limit = min(suite.timeout, max(_LEAST_SECONDS, math.ceil(_PATIENCE * reference.seconds)))
        gate = dataclasses.replace(suite, run=reference.command, timeout=limit)
        return suites.run_approved(self._referee, gate, state, attempt)
