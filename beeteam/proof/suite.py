"""Runs a test command as the user approved it, and gets a result for each test from the runners that it starts."""

from __future__ import annotations

import dataclasses
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from beeteam import variables
from beeteam.proof import calls, commands, echoes
from beeteam.proof.results import NamedResult, SuiteRun
from beeteam.proof.runners import RUNNERS, junit, other_reports, written_reports
from beeteam.proof.runners.reporting import Reporting

DROPPED = "The command behaved differently with bee-team's reporters, so it was run without them, and named no tests."
_MOST_OUTPUT = 64_000_000
_MESSAGE = 3000


def run_suite(
    command: str, cwd: Path, timeout: float, *, env: Mapping[str, str] | None = None, junit: str = "", expect: str = ""
) -> SuiteRun:
    """Runs the command with reporters, and without them if it then behaves differently.

    `junit` names a report that the command writes, as a path or a pattern. It then gives all the results.
    """
    deadline = time.monotonic() + timeout

    def reported() -> _Reported:
        return _run_with_reporters(command, cwd, deadline - time.monotonic(), env or {}, junit, expect)

    first = reported()
    if not first.may_be_our_fault:
        return first.run
    plain = commands.run(command, cwd, deadline - time.monotonic(), env=env, look_for=expect)
    unreported = SuiteRun(command, plain.code, plain.output, plain.seconds, found=plain.found, notes=[DROPPED])
    if plain.code is None or unreported.killed:
        return first.run
    if plain.code == first.run.code:
        blames_reporters = first.shows_reporter and not first.run.named
    else:
        # A command that fails only now and then differs too, so it must fail with the reporters again.
        blames_reporters = reported().run.code == first.run.code
    return unreported if blames_reporters else first.run


@dataclass(frozen=True)
class _Reported:
    run: SuiteRun
    took_part: bool  # whether any of its processes loaded a reporter
    shows_reporter: bool  # whether its failure speaks of one

    @property
    def may_be_our_fault(self) -> bool:
        if not (self.run.code and self.took_part) or self.run.killed:
            return False
        return self.shows_reporter or not (self.run.failing or self.run.found)


def _run_with_reporters(
    command: str, cwd: Path, timeout: float, env: Mapping[str, str], junit_pattern: str, expect: str
) -> _Reported:
    only_builds = bool(junit_pattern)  # A reporter of ours could take the place of the one that writes that report.
    with tempfile.TemporaryDirectory(prefix="bee-results-") as folder:
        reporting = Reporting(command, Path(folder).resolve(), cwd.resolve(), {**variables.inherited(), **env})
        with written_reports.watched(reporting, junit_pattern), reporting.installed(only_builds=only_builds):
            line = reporting.routed(only_builds=only_builds)
            ran = commands.run(line, cwd, timeout, env=reporting.env, look_for=expect, keep=_MOST_OUTPUT)
        reporting.output = ran.output
        tests = _read_named_report(reporting) if junit_pattern else _read(reporting, ran.code)
        expect = commands.plain(expect)
        failures = [commands.plain(test.message) for test in tests if test.bad]
        never_ran = ""
        if ran.code and failures:
            never_ran = _never_ran(reporting, cwd)
        run = SuiteRun(
            command,
            ran.code,
            ran.output[-commands.KEPT :],
            ran.seconds,
            tests=list(_named_apart(tests, cwd, expect)),
            unnamed_passes=reporting.unnamed_passes,
            never_ran=never_ran,
            found=ran.found or any(echoes.stands_in(failure, expect) for failure in failures),
        )
        shows_reporter = any(map(reporting.shows_in, failures or [ran.output]))
        return _Reported(run, reporting.took_part(), shows_reporter)


def _read(reporting: Reporting, code: int | None) -> list[NamedResult]:
    tests = [dataclasses.replace(test, runner=runner.name) for runner in RUNNERS for test in runner.read(reporting)]
    return tests or other_reports.read(reporting, code)


def _read_named_report(reporting: Reporting) -> list[NamedResult]:
    """Also removes each report that was not there before, since it would show as a change to the project."""
    tests = [test for path in reporting.reports for test in junit.parse(path.read_bytes(), reporting.root)]
    for path in set(reporting.reports).difference(reporting.older_reports):
        path.unlink()
    return tests


def _never_ran(reporting: Reporting, cwd: Path) -> str:
    starts = reporting.starts() + reporting.unreported_starts
    return reporting.never_ran or calls.never_reached(reporting.command, cwd, starts)


def _named_apart(tests: Iterable[NamedResult], cwd: Path, expect: str) -> Iterator[NamedResult]:
    """Takes the folder out of each name, so that runs in two copies compare, and numbers tests of the same name."""
    roots = sorted({str(cwd.resolve()), str(cwd.absolute())}, key=len, reverse=True)
    folder = re.compile(f"(?:file://)?(?:{'|'.join(map(re.escape, roots))})(?:/|(?![\\w.-]))")
    seen: Counter[tuple[str, str]] = Counter()
    for test in tests:
        file = test.file
        if os.path.isabs(file):
            file = os.path.relpath(os.path.realpath(file), cwd.resolve())
        title = commands.plain(folder.sub("", test.title))
        title = re.sub(r"(?<= at )0x[0-9a-f]+", "0x", title)  # An object's address differs in each run.
        message = ""
        if test.bad:
            message = _shortened(commands.plain(folder.sub("", test.message)), expect)
        seen[file, title] += 1
        if seen[file, title] == 1:
            yield NamedResult(file, title, test.outcome, message, test.runner)
        elif title:
            yield NamedResult(file, f"{title} ({seen[file, title]})", test.outcome, message, test.runner)


def _shortened(message: str, expect: str) -> str:
    """A long message first loses its echoed source, which a cut would disguise, then its middle but for `expect`."""
    message = message.strip("\n")
    if len(message) > _MESSAGE:
        message = echoes.without_echoed_source(message)
    if len(message) <= _MESSAGE:
        return message
    start = message[: _MESSAGE // 2]
    end = message[-_MESSAGE // 2 :]
    if expect in message and expect not in start and expect not in end:
        return "\n…\n".join([start, expect, end])
    return "\n…\n".join([start, end])
