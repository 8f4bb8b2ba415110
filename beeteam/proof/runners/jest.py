"""jest, which reports through reporters/jest.cjs."""

from __future__ import annotations

import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners.javascript import JavaScriptRunner


class Jest(JavaScriptRunner):
    name = "jest"
    call = re.compile(r"(?<![\w.=-])(?:jest(?:\.js)?|react-scripts test)(?=\s|$)")

    def select(self, tests: list[NamedResult]) -> list[str]:
        return ["--runTestsByPath", *super().select(tests)]
