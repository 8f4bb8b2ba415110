"""`node --test`, which reports through reporters/node.cjs."""

from __future__ import annotations

import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import tap
from beeteam.proof.runners.javascript import JavaScriptRunner
from beeteam.proof.runners.reporting import Reporting


class NodeTest(JavaScriptRunner):
    name = "node"
    call = re.compile(r"\b(?:node|tsx)\b.*? --test(?=\s|$)")
    _by_title = "--test-name-pattern"

    def read(self, reporting: Reporting) -> list[NamedResult]:
        """TAP is also what Node prints when it starts without the reporter, and what runners such as bats print."""
        if reporting.starts():
            return super().read(reporting)
        return tap.parse(reporting.output)

    def _matched(self, title: str) -> str:
        return title.rpartition(" > ")[2]
