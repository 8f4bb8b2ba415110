"""What the runners for JavaScript have in common."""

from __future__ import annotations

import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners.reporting import Reporting


class JavaScriptRunner:
    name: str
    takes_path = r"-[cr]|--(config|root|rootDir|dir|require|import|loader|project|env-file|outputFile)"
    _by_title = "--testNamePattern"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

    def read(self, reporting: Reporting) -> list[NamedResult]:
        return reporting.records(self.name)

    def select(self, tests: list[NamedResult]) -> list[str]:
        files = list(dict.fromkeys(test.file for test in tests))
        if not all(test.title for test in tests):
            return files
        titles = dict.fromkeys(re.sub(r" \(\d+\)$", "", self._matched(test.title)) for test in tests)
        patterns = (re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", title).replace(" > ", " (> )?") for title in titles)
        return [f"{self._by_title}=^({'|'.join(patterns)})$", *files]

    def _matched(self, title: str) -> str:
        """Returns the part of a title that the runner compares with a pattern."""
        return title
