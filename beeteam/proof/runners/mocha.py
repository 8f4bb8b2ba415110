"""mocha, which reports through reporters/mocha.cjs."""

from __future__ import annotations

import dataclasses
import re

from beeteam.proof.results import BROKEN, NamedResult
from beeteam.proof.runners.javascript import JavaScriptRunner
from beeteam.proof.runners.reporting import Reporting


class Mocha(JavaScriptRunner):
    name = "mocha"
    call = re.compile(r"(?<![\w.=-])(?:_|ts-)?mocha(?:\.js)?(?=\s|$)")
    takes_path = r"-r|--(require|config|package|file|ignore|exclude|reporter|import|loader)"
    _by_title = "--grep"

    def read(self, reporting: Reporting) -> list[NamedResult]:
        """mocha stops at the first file that it cannot load, and gives the reason only in its output."""
        tests = super().read(reporting)
        if tests and tests[-1].outcome == BROKEN and not tests[-1].message:
            tests[-1] = dataclasses.replace(tests[-1], message=reporting.output)
            reporting.never_ran = "mocha's tests, since one file cannot be loaded"
        return tests
