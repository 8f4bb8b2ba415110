"""ctest, by its line for each test. `make test` starts it by its full path, so it cannot be given a reporter."""

from __future__ import annotations

import re

from beeteam.proof.results import FAILED, PASSED, SKIPPED, NamedResult
from beeteam.proof.runners.reporting import Reporting

_RUN = re.compile(r"^Test project .*$", re.M)
_TEST = re.compile(r"^ *(?:(\d+)/(\d+) )?Test +#(\d+): (.+?) \.*(?:   |\*\*\*)(\S.*?) +[\d.]+ sec$", re.M)
_AFTER_OUTPUT = re.compile(r"^ +Start +\d+: |^\d+% tests passed", re.M)


class CTest:
    name = "ctest"
    call = re.compile(r"(?<![\w.=-])ctest(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()

    def read(self, reporting: Reporting) -> list[NamedResult]:
        runs = _RUN.split(reporting.output)[1:]
        reporting.unreported_starts += max(0, len(runs) - reporting.starts(self.name))
        return [test for output in runs for test in _results(output, reporting)]

    def select(self, tests: list[NamedResult]) -> list[str]:
        """ctest's tests have no files, so none is ever asked for."""
        return []


def _results(output: str, reporting: Reporting) -> list[NamedResult]:
    lines = list(_TEST.finditer(output))
    ends = [line.start() for line in lines[1:]] + [len(output)]
    tests: dict[int, NamedResult] = {}  # With --repeat, the last try of a test decides, as it does for ctest.
    for line, end in zip(lines, ends):
        number = int(line[3])
        title = line[4]
        status = line[5]
        printed = _AFTER_OUTPUT.split(output[line.end() : end], maxsplit=1)[0]
        tests[number] = NamedResult("", title, _outcome(status), f"{status}{printed}")
    if lines and len(tests) < int(lines[0][2] or 0):
        reporting.never_ran = f"the tests after {lines[-1][4]}"
    return [tests[number] for number in sorted(tests)]


def _outcome(status: str) -> str:
    if status == "Passed":
        return PASSED
    if status in ("Skipped", "Not Run (Disabled)"):
        return SKIPPED
    return FAILED
