"""Runs each of a run's commands: with permission, in its turn, in the user's sandbox, and in a clean copy.

A result is stored under what it depends on, so nothing is run twice, not after a crash either.
"""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from beeteam.copies import stacks
from beeteam.copies.pool import Copy, Needs, Pool
from beeteam.copies.stacks import uv
from beeteam.engine.referee import client_commands, consent, sandbox
from beeteam.engine.states import States
from beeteam.errors import CannotRun, CopyNotReady
from beeteam.guard import turns
from beeteam.guard.user_rules import UserRules
from beeteam.proof import manifests
from beeteam.proof.orders import Order
from beeteam.proof.results import SuiteRun
from beeteam.run.claims import ProofSettings
from beeteam.run.recipe import Gate
from beeteam.run.state import Run
from beeteam.store import files, side_files
from beeteam.store.runs import RunFolder
from beeteam.text import code_span, one_line

_INSTALLS = re.compile(r"\b(install|ci|sync)\b")  # in a set-up command that sees to the dependencies itself


class Referee(States):
    """Runs commands for one run.

    `step` is the step on whose behalf it runs commands. A rehearsal tries other `settings` than the run's.
    """

    def __init__(self, folder: RunFolder, run: Run, step: str = "", settings: ProofSettings | None = None) -> None:
        super().__init__(folder, run)
        self.step = step
        self.settings = settings or run.settings.proof

    @functools.cached_property
    def pool(self) -> Pool:
        """The pool from which the run gets its copies, its workers' too."""
        settings = self.settings
        sandbox_folder = self.run.session.sandbox_folder
        is_trusted = not self.run.recipe.scope.untrusted
        needs = Needs(settings.share, settings.include, is_trusted, is_built=bool(settings.setup))
        return Pool(self.snapshots, needs, Path(sandbox_folder) if sandbox_folder else None)

    def allows(self, command: str) -> bool:
        """Says whether the user has approved the command and no rule denies it, so that it can run with no question."""
        return self._may_run(command, consent.allowed_in)

    def covers(self, command: str) -> bool:
        """Says what `allows` does, but the project's consent counts too."""
        return self._may_run(command, consent.covers_under)

    def _may_run(self, command: str, is_permitted: Callable[[RunFolder, UserRules, str], bool]) -> bool:
        if not self.run.may_run_code:
            return False
        rules = consent.rules_of(self.folder.root, self.run.session)
        return is_permitted(self.folder, rules, command) and not consent.denial(self.folder.root, rules, command)

    def _denial(self, command: str) -> str | None:
        root = self.folder.root
        return consent.denial(root, consent.rules_of(root, self.run.session), command)

    def require_approval(self, command: str, what: str = "The command") -> None:
        """Raises CannotRun unless the user has approved this command of the project's."""
        if not self.run.may_run_code:
            raise CannotRun("The change comes from a fork, and running its code was not allowed. See --allow-fork.")
        if not self.allows(command):
            flag = consent.flags_for([command])
            raise CannotRun(self._denial(command) or f"{what} is not allowed to run. To allow it: {flag}")

    def require_permission(self, command: str) -> None:
        """Raises CannotRun unless a command that a model wrote may run. The client decides, if it can be asked."""
        is_covered = self.covers(command)
        if self.run.abilities.asks_client_for_permission and self.run.may_run_code:
            client_commands.require(self.folder, self.step, self.moved(command, "."), is_covered)
        elif not is_covered:
            self.require_approval(command)

    @contextmanager
    def copy_of(self, snapshot: str) -> Iterator[Copy]:
        """Lends a clean copy that is ready for commands. Raises CopyNotReady if nothing can be proved in it."""
        with self.pool.borrow(snapshot) as copy:
            try:
                self.install(copy)
                self.prepare(copy)
            except CannotRun as why:
                raise CopyNotReady(str(why)) from None
            yield copy

    def install(self, copy: Copy) -> None:
        """Installs what the copy's manifests ask for, if the project's ask for something else. Raises CannotRun."""
        if _INSTALLS.search(self.settings.setup):
            return
        command = stacks.install_command(self.snapshots.root, copy.path)
        if not command:
            return
        try:
            self._require_leave_to_install(command)
        except CannotRun as why:
            raise CannotRun(f"The dependencies differ, so a copy needs {code_span(command)}. {why}") from None
        self._make_ready(copy, command, "install command")

    def _require_leave_to_install(self, command: str) -> None:
        suite = self.settings.suite
        is_part_of_suite = command == uv.SYNC and suite and suite.run.startswith("uv run ") and self.allows(suite.run)
        if is_part_of_suite and not self._denial(command):
            return  # The suite begins by doing the same.
        if self.step:  # Only a step's job can wait for the client's answer.
            self.require_permission(command)
        elif not self.covers(command):
            self.require_approval(command)

    def prepare(self, copy: Copy) -> None:
        """Runs the config's set-up command in the copy. Raises CannotRun if nothing can be proved there."""
        if self.settings.setup:
            if not self._is_consented_build(self.settings.setup):
                self.require_approval(self.settings.setup, "A copy's set-up command")
            self._make_ready(copy, self.settings.setup, "set-up command")
        if copy.problem:
            raise CannotRun(f"Nothing can be proved in a copy of this project: {copy.problem}")

    def _is_consented_build(self, command: str) -> bool:
        is_build = command == manifests.command_for(self.snapshots.root, "build")
        return is_build and self.covers(command)

    def _make_ready(self, copy: Copy, command: str, what: str) -> None:
        ran = self.carry_out(self.order(command, copy, names_tests=False), takes_turn=False)
        if ran.code != 0:
            ending = one_line(ran.output[-400:])
            raise CannotRun(f"A copy's {what}, {code_span(command)}, failed: {ending}")

    def order(self, command: str, copy: Copy | None, **fields: Any) -> Order:
        """Returns the order that runs the command in the copy, or with none in the user's working tree."""
        fields.setdefault("timeout", self.settings.check_seconds)
        if copy is None:
            return Order(command, str(self.run.recipe.base(self.folder.root)), **fields)
        return Order(self.moved(command, str(copy.path)), str(copy.path), env=copy.env, **fields)

    def carry_out(self, order: Order, *, takes_turn: bool = True) -> SuiteRun:
        """Runs an order that is permitted. Test runs take turns, since they may share a port or a database."""
        must_wait = takes_turn and not self.settings.parallel
        turn = turns.taken(self.folder.root) if must_wait else nullcontext()
        with turn:
            try:
                return sandbox.carry_out(self.folder, self.run, order)
            except sandbox.SandboxFailure as why:
                raise CannotRun(str(why)) from None

    def run_gate(self, gate: Gate, copy: Copy | None, *, names_tests: bool = True) -> SuiteRun:
        """Runs the command of a gate that is permitted, in the copy or in the user's working tree."""
        order = self.order(gate.run, copy, timeout=gate.timeout, junit=gate.junit, names_tests=names_tests)
        return dataclasses.replace(self.carry_out(order), command=gate.run)

    def moved(self, command: str, to: str) -> str:
        """Returns the command with each path into the project, or into a worker's copy, leading to `to` instead."""
        copies = (progress.copy for progress in self.run.steps.values() if progress.copy)
        folders = {str(self.snapshots.root), *(copy.path for copy in copies if copy.path)}
        spellings = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
        return re.sub(rf"(?<![\w/.-])(?:{spellings})(?![\w.-])", lambda _: to, command)

    def once(self, key: list[object], work: Callable[[], object]) -> Any:
        """Returns the JSON result of the work, which is done only if none is stored. Other processes wait for it."""
        digest = hashlib.sha256(json.dumps([*key, self.conditions]).encode()).hexdigest()
        result = side_files.RESULT.of(digest[:24])
        result_folder = result.path(self.folder).parent
        result_folder.mkdir(parents=True, exist_ok=True)
        with files.Lock(result_folder):
            stored = result.read(self.folder)
            if stored is not None:
                return stored
            result.write(self.folder, work())
            return result.read(self.folder)  # as JSON gives it back, so that a first result is like a later one

    @functools.cached_property
    def conditions(self) -> list[object]:
        """What a result depends on besides its command and its snapshot, so that a corrected config takes effect."""
        settings = self.settings
        listed = Path(self.snapshots.top, ".worktreeinclude")
        patterns = ""
        if listed.is_file():
            patterns = listed.read_text("utf-8", "replace")
        is_sandboxed = sandbox.confines(self.run.session)
        return [settings.share, settings.include, settings.setup, settings.check_seconds, patterns, is_sandboxed]
