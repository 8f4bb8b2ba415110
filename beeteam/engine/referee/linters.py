"""Runs the project's own formatters, linters and type checkers on a patch, in copies. Nothing is downloaded."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from beeteam.copies.pool import Copy
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.names import SUITE
from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.linting import complaints, discovery
from beeteam.proof.linting.complaints import Complaint
from beeteam.proof.linting.confining import confined
from beeteam.proof.linting.linter import Linter
from beeteam.report.proof import LintResult
from beeteam.store import config
from beeteam.text import one_line

_KEPT = 2_000_000  # characters of output, in which all old complaints must fit
_SHOWN = 20
_TOOL_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin")
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "COREPACK_ENABLE_NETWORK": "0",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "npm_config_yes": "false",
    "RUSTUP_AUTO_INSTALL": "0",
    "UV_OFFLINE": "1",
}
_MISSING = re.compile(r"\A.*(No module named [\w']+$|no such command|is not installed for the toolchain)", re.MULTILINE)


class _Ran(NamedTuple):
    code: int
    output: str
    rewritten: str  # the snapshot with the patch's files as the linter has left them


def commands(root: Path, base: Path) -> list[str]:
    """Returns what the user must allow for every linter of the project to run. `base` is where its code lies."""
    return list(dict.fromkeys(linter.command for linter in _linters(root, base, discovery.manifest_paths(base))))


def _linters(root: Path, base: Path, paths: Sequence[str]) -> list[Linter]:
    gates = {name: getattr(gate, "run", gate) for name, gate in config.load(root).teams.gates.items() if name != SUITE}
    configured = {name: command for name, command in gates.items() if command and isinstance(command, str)}
    return discovery.of_gates(configured) or discovery.of_project(base, paths)


def formatted(referee: Referee, base: str, patched: str) -> str:
    """Returns the snapshot with the lines that the patch has written as the project's formatters want them."""
    for linting in _due(referee, base, patched):
        if linting.linter.formats:
            patched = linting.formatted(patched)
    return patched


def judged(referee: Referee, base: str, patched: str) -> list[LintResult]:
    """Returns what each linter says of the patch."""
    # A formatter may be listed twice under one name: first to write, then to check. The later entry is kept.
    by_name = {linting.linter.name: linting for linting in _due(referee, base, patched)}
    return [linting.judged(patched) for linting in by_name.values()]


def _due(referee: Referee, base: str, patched: str) -> list[_Linting]:
    changed = referee.snapshots.changed(base, patched)
    due = []
    for linter in _linters(referee.folder.root, referee.snapshots.root, changed):
        paths = [path for path in changed if linter.concerns(path)]
        if paths:
            due.append(_Linting(referee, linter, base, paths))
    return due


@dataclasses.dataclass
class _Linting:
    """One linter, and those files of a patch that concern it."""

    referee: Referee
    linter: Linter
    base: str
    paths: list[str]

    def formatted(self, patched: str) -> str:
        """Returns the snapshot as this formatter leaves the lines that the patch has written."""
        try:
            whole = self._run(patched).rewritten
            kept = self._confined(patched, whole)
            if kept in (patched, whole):
                return kept
            # Half of a change of indentation can change the meaning. Then the formatter arrives at something else.
            spoiled = self.referee.snapshots.changed(whole, self._run(kept).rewritten)
        except CannotRun:
            return patched  # The report says why.
        return self.referee.snapshots.overlay(kept, patched, spoiled)

    def _confined(self, patched: str, whole: str) -> str:
        """Returns `patched` with those of the formatter's changes, in `whole`, that alter no line of the base."""
        snapshots = self.referee.snapshots
        entries = {}
        for path, (written, formatted) in snapshots.differences(patched, whole).items():
            if written and formatted:
                texts = (snapshots.read(state, path) or b"" for state in (self.base, patched, whole))
                entries[path] = written._replace(blob=snapshots.objects.write(confined(*texts)))
        return snapshots.edited(patched, entries)

    def judged(self, patched: str) -> LintResult:
        """Returns what this linter finds with the patch, and did not find without it."""
        result = functools.partial(LintResult, command=self.linter.name)
        try:
            after = self._run(patched)
            if not (after.code or self._read(after) or after.rewritten != patched):
                return result(state="passed")
            before = self._run(self.base)
        except CannotRun as why:
            return result(state="skipped", reason=one_line(str(why), 400))
        added = [*self._added(before, after, patched), *self._rewrites(before, after, patched)]
        if added:
            return result(state="failed", complaints=[one_line(line, 300) for line in added[:_SHOWN]])
        if after.code and not self._read(after):
            ending = one_line(after.output[-300:])
            return result(state="skipped", reason=f"It fails without the patch too, and names no file: {ending}")
        return result(state="nothing new")

    def _read(self, ran: _Ran) -> list[Complaint]:
        """Returns the complaints that name a place. After exit code 0 there are none, unless the linter `warns`."""
        if not (ran.code or self.linter.warns):
            return []
        relative = [os.path.relpath(path, self.linter.folder or ".") for path in self.paths]
        return complaints.read(ran.output, relative)

    def _added(self, before: _Ran, after: _Ran, patched: str) -> list[str]:
        old = self._read(before)
        new = self._read(after)
        if after.code and not new:
            old = complaints.unplaced(before.output)
            new = complaints.unplaced(after.output)
        added = [
            complaint.shown for complaint in complaints.added(old, new, self._source(self.base), self._source(patched))
        ]
        if after.code and not before.code and not added:
            return after.output.strip().splitlines()[-_SHOWN:] or [f"It exits with {after.code}, and prints nothing."]
        return added

    def _rewrites(self, before: _Ran, after: _Ran, patched: str) -> list[str]:
        """Names the files that the linter leaves alone without the patch, and changes with it."""
        changed = self.referee.snapshots.changed
        old = changed(self.base, before.rewritten)
        new = [path for path in changed(patched, after.rewritten) if path not in old]
        return [f"{path}: it would rewrite this file. Run it, and keep what it writes." for path in new]

    def _source(self, state: str) -> complaints.Source:
        @functools.cache
        def lines(path: str) -> list[str]:
            content = self.referee.snapshots.read(state, os.path.join(self.linter.folder, path)) or b""
            return content.decode("utf-8", "replace").split("\n")

        return lines

    def _run(self, state: str) -> _Ran:
        """Runs the linter on the snapshot, or returns the stored result of doing so.

        Raises CannotRun, and stores nothing, if the linter is not allowed, is missing or does not end.
        """
        self.referee.require_approval(self.linter.command, "It")
        key: list[object] = ["linter", state, dataclasses.astuple(self.linter), self.paths]
        return _Ran(*self.referee.once(key, lambda: self._run_in_copy(state)))

    def _run_in_copy(self, state: str) -> _Ran:
        referee = self.referee
        snapshots = self.referee.snapshots
        with referee.copy_of(state) as copy:
            line = self.linter.line_for(copy.path, self.paths)
            folder = copy.path / self.linter.folder
            if line is None or not folder.is_dir():
                return _Ran(0, "", state)
            order = referee.order(line, copy, names_tests=False, keep=_KEPT)
            order = dataclasses.replace(order, cwd=str(folder), env=self._variables(order.env, copy))
            ran = referee.carry_out(order, takes_turn=False)
            left = snapshots.objects.read_files(copy.path, self.paths)
        if ran.code is None or ran.code < 0:
            raise CannotRun("It was killed, or hit its time limit.")
        if ran.code in NOT_STARTED or (ran.code and _MISSING.match(ran.output)):
            raise CannotRun(f"It is not installed: {one_line(ran.output[-200:])}")
        return _Ran(ran.code, ran.output.replace(f"{folder}/", ""), snapshots.edited(state, left))

    def _variables(self, of_copy: dict[str, str], copy: Copy) -> dict[str, str]:
        """The project's own tools come first on PATH, the nearest before those of a workspace."""
        within = Path(self.referee.snapshots.prefix, self.linter.folder)
        nearest = copy.path / self.linter.folder
        folders = [nearest, *nearest.parents][: len(within.parts) + 1]
        tool_folders = [str(folder / name) for folder in folders for name in _TOOL_FOLDERS]
        path = os.pathsep.join([*tool_folders, of_copy.get("PATH") or os.environ.get("PATH", os.defpath)])
        return {**of_copy, **_OFFLINE, "PATH": path}
