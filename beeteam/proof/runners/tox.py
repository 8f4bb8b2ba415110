"""tox. The runners that it starts name their own tests, and this adds its other commands that failed."""

from __future__ import annotations

import re

from beeteam.proof.results import FAILED, NamedResult
from beeteam.proof.runners.reporting import Reporting

_FAILED_COMMAND = re.compile(r"^(\S+): exit -?\d+ \([\d.]+ seconds\) .*?> (.*) pid=\d+$", re.M)
RUNS_TESTS = re.compile(r"\b(?:py\.?test|unittest|\w*runtests\w*)\b|(?:manage\.py|django(?:-admin)?) test\b")


class Tox:
    name = "tox"
    call = re.compile(r"(?:^|-m )tox(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()

    def read(self, reporting: Reporting) -> list[NamedResult]:
        """An old failure among the tests makes tox fail anyway, and so would hide that a linter now fails too."""
        if not reporting.starts():
            return []
        commands = _FAILED_COMMAND.finditer(reporting.output)
        return [
            NamedResult("", f"{failed[1]}: {failed[2]}", FAILED, reporting.output[: failed.end()][-2000:])
            for failed in commands
            if not RUNS_TESTS.search(failed[2])
        ]

    def select(self, tests: list[NamedResult]) -> list[str]:
        """Its commands have no files, so none is ever asked for."""
        return []
