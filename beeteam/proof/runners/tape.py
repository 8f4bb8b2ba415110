"""tape, which reports through reporters/tape.cjs. Its own output names assertions, and not tests."""

from __future__ import annotations

import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners.javascript import JavaScriptRunner


class Tape(JavaScriptRunner):
    name = "tape"
    call = re.compile(r"(?<![\w.=-])tape(?=\s|$)")

    def select(self, tests: list[NamedResult]) -> list[str]:
        """tape can be given files, but no titles."""
        return list(dict.fromkeys(test.file for test in tests))
