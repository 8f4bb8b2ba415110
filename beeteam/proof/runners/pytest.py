"""pytest, which reports through reporters/python/."""

from __future__ import annotations

import re
from pathlib import Path

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import junit
from beeteam.proof.runners.reporting import Reporting


class Pytest:
    name = "pytest"
    call = re.compile(r"(?:^|-m )py\.?test(?=\s|$)")
    takes_path = r"-[ckmp]|--(config-file|rootdir|confcutdir|ignore|ignore-glob|deselect|cov|cov-config|junit-?xml)"
    suffixes: tuple[str, ...] = (".py",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        reports = [b"<?xml" + xml for xml in reporting.pytest_xml]
        if not (reports or reporting.starts()):  # The command's own --junitxml has taken the place of ours.
            named = map(Path, re.findall(r"^-+ generated xml file: (.+) -+$", reporting.output, re.M))
            reports = [path.read_bytes() for path in named if path.is_file()]
        reporting.unreported_starts += len(reports)
        return reporting.records(self.name) + [test for xml in reports for test in junit.parse(xml, reporting.root)]

    def select(self, tests: list[NamedResult]) -> list[str]:
        """A subtest, whose title has a space before its bracket, can be run only with the test that holds it."""
        return list(dict.fromkeys(re.sub(r" \(\d+\)$|^([^[]*) \[.*", r"\1", test.name) for test in tests))
