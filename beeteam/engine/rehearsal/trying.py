"""Runs the user's unchanged suite in copies with more and more of the project, and never in the project itself."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from beeteam.engine.referee import sandbox, suites
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import manifests, rehearsal, selection
from beeteam.proof.results import SuiteRun
from beeteam.run.rehearsal import Rehearsal, Remedy
from beeteam.text import code_span

MAX_IGNORED_BYTES = 1_000_000_000
_MOST_NARROWING_RUNS = 16
# A flaky test may fail twice and then pass by chance. It must go on failing without the files, and passing with them.
_RUNS_WITHOUT = 5
_RUNS_WITH = 3
_SLOW_SECONDS = 5
_TOO_MANY_FOR_CHANCE = 5  # If so many tests turn at once, a slow suite is spared those repeats.


def rehearse(referee: Referee, snapshot: str, *, seeks_remedy: bool) -> Rehearsal:
    """Returns what the suite shows about copies of the snapshot. Raises CannotRun if the suite cannot be run."""
    first = suites.run(referee, snapshot)
    runs = [first]
    if first.code is not None and rehearsal.doubtful(runs):
        runs.append(suites.run(referee, snapshot, attempt=2))
    doubtful = rehearsal.doubtful(runs)
    trouble = suites.trouble(runs[-1]) or ""
    result = Rehearsal(seen=doubtful, trouble=trouble, output=suites.output_files(referee.folder))
    if first.code is None or not doubtful:
        return result
    within_limit, too_large = _ignored_paths(referee)
    comparison = _Comparison(referee, snapshot, runs)
    lacking = comparison.tests_that_need(within_limit)
    latest = comparison.run_with(within_limit) if lacking else runs[-1]
    failing = [name for name in doubtful if name in latest.failing]
    result = dataclasses.replace(result, lacking=lacking, failing=failing, trouble=suites.trouble(latest) or "")
    if lacking and seeks_remedy:
        result = dataclasses.replace(result, remedy=comparison.remedy(within_limit, lacking))
    why = _why_unsure(referee, too_large)
    if failing and why is not None:
        result = dataclasses.replace(result, failing=[], unsure=failing, why_unsure=why)
    return result


def _ignored_paths(referee: Referee) -> tuple[list[str], list[str]]:
    """Returns the ignored paths that a copy lacks: the smallest, up to the limit, and the rest."""
    within_limit = []
    too_large = []
    total = 0
    if referee.run.recipe.scope.untrusted:  # A fork's code gets none of the user's ignored files.
        return [], []
    for ignored in sorted(referee.pool.lacking(referee.start), key=lambda ignored: ignored.size):
        total += ignored.size
        if total <= MAX_IGNORED_BYTES:
            within_limit.append(ignored.path)
        else:
            too_large.append(ignored.path)
    return sorted(within_limit), too_large


def _why_unsure(referee: Referee, too_large: Sequence[str]) -> str | None:
    if sandbox.confines(referee.run.session):
        return "they fail in Claude Code's sandbox, which may be the cause"
    if too_large:
        return f"they may need {code_span(too_large[0])}, which is ignored and too large to try"
    return None


class _Comparison:
    """Compares the runs in plain copies with runs in copies that have some of the ignored paths."""

    def __init__(self, referee: Referee, snapshot: str, plain_runs: Sequence[SuiteRun]) -> None:
        self._referee = referee
        self._snapshot = snapshot
        self._plain_runs = list(plain_runs)
        self._command = ""  # If the suite is slow, this runs only the tests in question.

    def run_with(self, paths: Sequence[str], setup: str = "", command: str = "", attempt: int = 1) -> SuiteRun:
        """Returns the suite's run in a copy that also has these ignored paths."""
        return suites.run(self._referee_with(paths, setup), self._snapshot, command=command, attempt=attempt)

    def tests_that_need(self, paths: Sequence[str]) -> list[str]:
        """Returns the tests that always pass with these ignored paths, and never without."""
        if not paths:
            return []
        needy = self._passing_with(paths)
        if len(needy) >= _TOO_MANY_FOR_CHANCE and self.run_with(paths).seconds >= _SLOW_SECONDS:
            return needy
        if needy:
            self._narrow_command(paths, needy)
        for attempt in range(len(self._plain_runs) + 1, _RUNS_WITHOUT + 1):
            if needy:
                self._plain_runs.append(self.run_with([], command=self._command, attempt=attempt))
                needy = [name for name in needy if name in rehearsal.gained(self._plain_runs, self.run_with(paths))]
        for attempt in range(2, _RUNS_WITH + 1):
            if needy:
                passing = self._passing_with(paths, attempt=attempt)
                needy = [name for name in needy if name in passing]
        return needy

    def remedy(self, paths: Sequence[str], tests: list[str]) -> Remedy | None:
        """Returns the least that makes the tests pass. Build output is built, since a stale one would hide a patch."""
        needed = self._fewest(paths, tests)
        settings = self._referee.settings
        build = "" if settings.setup else manifests.command_for(self._referee.snapshots.root, "build")
        if build and not self._referee.covers(build):  # It cannot be tried, so names must decide.
            files = [path for path in needed if not rehearsal.looks_built(path)]
            return Remedy(tests, files, build if files != needed else "")
        output = self._output_of(build, needed) if build else []
        built = [path for path in needed if rehearsal.holds_any(path, output)]
        files = [path for path in needed if path not in built and not rehearsal.looks_built(path)]
        setup = build if built else ""
        if not (files or setup):
            return None
        helped = [name for name in self._passing_with(files, setup) if name in tests]
        return Remedy(helped, files, setup) if helped else None

    def _fewest(self, paths: Sequence[str], tests: list[str]) -> list[str]:
        def suffice(fewer: list[str]) -> bool:
            return set(tests) <= set(self._passing_with(fewer))

        suspects = rehearsal.suspects(paths, self._plain_runs[0])
        if suspects and suffice(suspects):
            paths = suspects
        return rehearsal.fewest(paths, suffice, _MOST_NARROWING_RUNS)

    def _output_of(self, build: str, needed: Sequence[str]) -> list[str]:
        """Returns the files that the build writes. It may itself need some of the ignored files."""
        referee = self._referee_with([path for path in needed if not rehearsal.looks_built(path)])
        with referee.copy_of(self._snapshot) as copy:
            mark = referee.pool.mark(copy)
            referee.carry_out(referee.order(build, copy, names_tests=False), takes_turn=False)
            return referee.pool.written_since(mark)

    def _passing_with(self, paths: Sequence[str], setup: str = "", attempt: int = 1) -> list[str]:
        try:
            return rehearsal.gained(self._plain_runs, self.run_with(paths, setup, self._command, attempt))
        except CannotRun:  # The build failed.
            return []

    def _narrow_command(self, paths: Sequence[str], tests: list[str]) -> None:
        whole = self.run_with(paths)
        if whole.seconds < _SLOW_SECONDS:
            return
        wanted = [test for test in whole.tests if test.name in tests]
        if not wanted:
            return
        command = selection.only(whole.command, wanted, Path(self._referee.snapshots.root))
        if command and set(tests) <= set(self.run_with(paths, command=command).passing):
            self._command = command

    def _referee_with(self, paths: Sequence[str], setup: str = "") -> Referee:
        referee = self._referee
        settings = self._referee.settings
        include = [*settings.include, *map(rehearsal.pattern_for, paths)]
        tried = dataclasses.replace(settings, include=include, setup=setup or settings.setup)
        return Referee(referee.folder, referee.run, referee.step, tried)
