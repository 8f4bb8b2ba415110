"""jest, vitest and `node --test`. Each reports through a reporter in reporters/."""

from __future__ import annotations

import re

from beeteam.proof.results import Result
from beeteam.proof.runners import tap
from beeteam.proof.runners.reporting import Reporting


class _WithReporter:
    name: str
    takes_path = r"-[cr]|--(config|root|rootDir|dir|require|import|loader|project|env-file|outputFile)"
    _by_title = "--testNamePattern"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

    def read(self, reporting: Reporting) -> list[Result]:
        return reporting.records(self.name)

    def select(self, tests: list[Result]) -> list[str]:
        files = list(dict.fromkeys(test.file for test in tests))
        if not all(test.title for test in tests):
            return files
        titles = dict.fromkeys(re.sub(r" \(\d+\)$", "", self._matched(test.title)) for test in tests)
        patterns = (re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", title).replace(" > ", " (> )?") for title in titles)
        return [f"{self._by_title}=^({'|'.join(patterns)})$", *files]

    def _matched(self, title: str) -> str:
        """The part of a title that the runner compares with a pattern."""
        return title


class Jest(_WithReporter):
    name = "jest"
    call = re.compile(r"(?<![\w.=-])(?:jest(?:\.js)?|react-scripts test)(?=\s|$)")

    def select(self, tests: list[Result]) -> list[str]:
        return ["--runTestsByPath", *super().select(tests)]


class Vitest(_WithReporter):
    name = "vitest"
    call = re.compile(r"(?<![\w.=-])vitest(?:\.mjs)?(?: run)?(?=\s|$)")


class NodeTest(_WithReporter):
    name = "node"
    call = re.compile(r"\b(?:node|tsx)\b.*? --test(?=\s|$)")
    _by_title = "--test-name-pattern"

    def read(self, reporting: Reporting) -> list[Result]:
        """TAP is also what Node prints when it starts without the reporter, and what runners such as bats print."""
        return super().read(reporting) if reporting.starts() else tap.parse(reporting.output)

    def _matched(self, title: str) -> str:
        return title.rpartition(" > ")[2]
