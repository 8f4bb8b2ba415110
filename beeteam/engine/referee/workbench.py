"""Runs checks and the suite in copies that no worker has touched.

Each result is stored under what it depends on, so nothing is run twice, not after a crash either.
"""

from __future__ import annotations

import dataclasses
import hashlib
import json
import re
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from beeteam.copies import pool as copies
from beeteam.engine import work_copies
from beeteam.engine.referee import client_commands, consent
from beeteam.engine.states import States
from beeteam.proof import checks, commands, verdict
from beeteam.proof.checks import Trial
from beeteam.proof.results import SuiteRun
from beeteam.proof.suite import run_suite
from beeteam.proof.test_files import near
from beeteam.report.proof import SuiteResult
from beeteam.run.claims import Claim
from beeteam.run.events.registry import Event
from beeteam.run.state import Run
from beeteam.store import files
from beeteam.store.runs import RunFolder

_SLOW_SUITE_SECONDS = 20


class Done(NamedTuple):
    """What an engine step found. `outcomes` and `feedback` are by lane, and `saved` is for the run's folder."""

    summary: str
    outcomes: dict[str, str] | None = None
    feedback: dict[str, str] | None = None
    events: Collection[Event] = ()
    saved: dict[str, Any] | None = None


class CannotRun(Exception):
    """Says why a command could not be run, which proves and refutes nothing."""


class Workbench(States):
    def __init__(self, folder: RunFolder, run: Run, step: str) -> None:
        super().__init__(folder, run)
        self.step, self.settings = step, run.settings.proof
        self.through_client = run.driver == "module"

    def trial(self, claim: Claim, snapshot: str) -> Trial:
        """How the check does on that state of the project, with the check's own files laid over it."""
        state = self.snapshots.overlay(snapshot, claim.source, claim.files) if claim.files else snapshot

        def run() -> Trial:
            self.require_permission(claim)
            with self.copy_of(state) as copy:
                self.prepare(copy)
                runs = [self.run_check(claim, copy, self.settings.check_seconds)]
                while not checks.is_settled(runs):
                    runs.append(self.run_check(claim, copy, self.settings.check_seconds))
                return checks.trial_of(runs)

        try:
            return Trial(*self._once(["check", state, claim.command, claim.expect], run))
        except CannotRun as why:
            return Trial("not run", str(why))

    def require_permission(self, claim: Claim) -> None:
        if not self.run.may_run_code:
            raise CannotRun("The change comes from a fork, and running its code was not allowed. See --allow-fork.")
        if not (self.through_client or consent.allowed_in(self.folder, claim.command)):
            raise CannotRun(f"The command is not allowed. To allow it: {consent.flags_for([claim.command])}")

    def copy_of(self, snapshot: str) -> AbstractContextManager[copies.Copy]:
        # The client's sandbox lets a command write only inside the project.
        setup = bool(self.settings.setup)
        return copies.disposable(self.snapshots, snapshot, self.settings.share, setup=setup, inside=self.through_client)

    def prepare(self, copy: copies.Copy) -> None:
        if problem := work_copies.set_up(self.folder, self.run, copy):
            raise CannotRun(f"Nothing can be proved in a copy of this project: {problem}")

    def run_check(self, claim: Claim, copy: copies.Copy, timeout: float) -> commands.Ran:
        # The client asks the user once for each wording of a command, so there it must read the same in every copy.
        command = self._moved(claim.command, "." if self.through_client else str(copy.path))
        if not self.through_client:
            return commands.run(command, copy.path, timeout, env=copy.env, look_for=claim.expect)
        approved = consent.allowed_in(self.folder, claim.command)
        ran = client_commands.run(self.folder, self.step, command, copy, timeout, approved=approved)
        if isinstance(ran, str):
            raise CannotRun(f"Claude Code did not run the command: {ran}")
        output = commands.plain(ran.output)
        return dataclasses.replace(ran, output=output[-commands.KEPT :], found=commands.plain(claim.expect) in output)

    def _moved(self, command: str, to: str) -> str:
        """A path into a worker's copy, or into the project, would lead out of the engine's own."""
        project = self.snapshots.root
        in_a_copy = rf"{re.escape(str(work_copies.place(self.folder, 'any').parent))}/[^/\s]+/"
        in_a_copy += re.escape(str(project.relative_to(self.snapshots.top.parent)))
        return re.sub(rf"(?<![\w/.-])(?:{in_a_copy}|{re.escape(str(project))})(?![\w.-])", lambda _: to, command)

    def suite(self, snapshot: str, *, command: str = "", attempt: int = 1) -> SuiteRun:
        """`command` is a part of the suite, derived from the approved one."""
        gate = self.settings.suite
        assert gate
        if not (self.run.may_run_code and consent.allowed_in(self.folder, gate.run)):
            raise CannotRun(f"The suite is not allowed to run. To allow it: {consent.flags_for([gate.run])}")

        def run() -> object:
            with copies.disposable(
                self.snapshots, snapshot, self.settings.share, setup=bool(self.settings.setup)
            ) as copy:
                self.prepare(copy)
                line = self._moved(command or gate.run, str(copy.path))
                ran = run_suite(line, copy.path, gate.timeout, env=copy.env, junit=gate.junit)
                return dataclasses.replace(ran, command=command or gate.run).dump()

        return SuiteRun.load(self._once(["suite", snapshot, command or gate.run, attempt], run))

    def suite_holds(self, before: str, after: str, red: Collection[str] = ()) -> tuple[SuiteResult, str]:
        """Whether the suite loses nothing from one state to the other, and if it does, what the failing tests print."""
        baseline = self.suite(before)
        if baseline.seconds > _SLOW_SUITE_SECONDS and (lost := self._near_tests_lost(before, after)):
            return lost
        return self._compare(baseline, after, "", red)

    def _near_tests_lost(self, before: str, after: str) -> tuple[SuiteResult, str] | None:
        """A slow suite is run whole only once the tests near the change pass."""
        assert self.settings.suite
        changed = [path for path in self.snapshots.changed(before, after) if self.snapshots.read(before, path)]
        if self.settings.suite.junit or not (command := near(self.settings.suite.run, changed, self.snapshots.root)):
            return None
        baseline = self.suite(before, command=command)
        result, failures = self._compare(baseline, after, command, ())
        result.notes.append("Only the tests near the change were run, since they already fail.")
        return None if result.green or not baseline.passing else (result, failures)

    def _compare(self, baseline: SuiteRun, after: str, command: str, red: Collection[str]) -> tuple[SuiteResult, str]:
        ran = self.suite(after, command=command)
        judged = verdict.green(baseline, ran, red=red, rerun=lambda: self.suite(after, command=command, attempt=2))
        notes = [
            *judged.notes,
            *(["This is the config's quick_tests, not the whole suite."] if self.settings.quick else []),
        ]
        result = SuiteResult(
            command=ran.command, green=judged.green, reason=judged.reason, flaky=judged.flaky, notes=notes
        )
        failures = [f"{test.name}\n{test.message}" for test in ran.tests if test.bad and test.name in judged.lost]
        return result, "" if judged.green else "\n\n".join(failures[:3]) or ran.output

    def _once(self, key: list[object], work: Callable[[], object]) -> Any:
        """Another process that needs the same result waits for it."""
        name = f"results/{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]}"
        (self.folder.path / name).mkdir(parents=True, exist_ok=True)
        with files.Lock(self.folder.path / name):
            if self.folder.load(f"{name}/result") is None:
                self.folder.save(f"{name}/result", work())
            return self.folder.load(f"{name}/result")
