"""Runs a test command as the user approved it, and gets a result for each test from the runners that it starts."""

from __future__ import annotations

import dataclasses
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from beeteam.proof import calls, commands, echoes
from beeteam.proof.results import Result, SuiteRun
from beeteam.proof.runners import RUNNERS
from beeteam.proof.runners.junit import JUnitFile
from beeteam.proof.runners.reporting import Reporting

_MOST_OUTPUT = 64_000_000
_MESSAGE = 3000


def run_suite(
    command: str, cwd: Path, timeout: float, *, env: Mapping[str, str] | None = None, junit: str = "", expect: str = ""
) -> SuiteRun:
    """`junit` names a report that the command writes, as a path or a pattern. It then gives all the results."""
    with tempfile.TemporaryDirectory(prefix="bee-results-") as folder:
        reporting = Reporting(Path(folder).resolve(), cwd.resolve(), {**os.environ, **(env or {})})
        if junit:
            report = JUnitFile(reporting, junit)
            ran = commands.run(command, cwd, timeout, env=env, look_for=expect)
            tests = report.read()
        else:
            with reporting.installed():
                ran = commands.run(
                    reporting.routed(command), cwd, timeout, env=reporting.env, look_for=expect, keep=_MOST_OUTPUT
                )
            tests = _read(reporting, ran.output)
            ran = dataclasses.replace(ran, output=reporting.output)
        expect = commands.plain(expect)
        failures = (commands.plain(test.message) for test in tests if test.bad)
        found = ran.found or any(echoes.stands_in(text, expect) for text in (ran.output, *failures))
        stopped = ran.code and any(test.bad for test in tests)
        return SuiteRun(
            command,
            ran.code,
            ran.output[-commands.KEPT :],
            ran.seconds,
            list(_named_apart(tests, cwd, expect)),
            reporting.unnamed_passes,
            calls.never_reached(command, cwd, reporting.starts() + reporting.unreported_starts) if stopped else "",
            found,
        )


def _read(reporting: Reporting, output: str) -> list[Result]:
    reporting.output = output
    return [dataclasses.replace(test, runner=runner.name) for runner in RUNNERS for test in runner.read(reporting)]


def _named_apart(tests: Iterable[Result], cwd: Path, expect: str) -> Iterator[Result]:
    """Takes the folder out of each name, so that runs in two copies compare, and numbers tests of the same name."""
    roots = sorted({str(cwd.resolve()), str(cwd.absolute())}, key=len, reverse=True)
    folder = re.compile(f"(?:file://)?(?:{'|'.join(map(re.escape, roots))})(?:/|(?![\\w.-]))")
    seen: Counter[tuple[str, str]] = Counter()
    for test in tests:
        file = os.path.relpath(os.path.realpath(test.file), cwd.resolve()) if os.path.isabs(test.file) else test.file
        title = re.sub(r"(?<= at )0x[0-9a-f]+", "0x", commands.plain(folder.sub("", test.title)))
        message = _shortened(commands.plain(folder.sub("", test.message)), expect) if test.bad else ""
        seen[file, title] += 1
        if seen[file, title] == 1:
            yield Result(file, title, test.outcome, message, test.runner)
        elif title:
            yield Result(file, f"{title} ({seen[file, title]})", test.outcome, message, test.runner)


def _shortened(message: str, expect: str) -> str:
    """A long message first loses its echoed source, which a cut would disguise, then its middle but for `expect`."""
    message = message.strip("\n")
    if len(message) > _MESSAGE:
        message = echoes.without_echoed_source(message)
    if len(message) <= _MESSAGE:
        return message
    start, end = message[: _MESSAGE // 2], message[-_MESSAGE // 2 :]
    is_lost = expect in message and expect not in start and expect not in end
    return "\n…\n".join([start, expect, end] if is_lost else [start, end])
