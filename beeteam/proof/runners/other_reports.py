"""A JUnit report that any other runner wrote in the project, such as PHPUnit's or RSpec's."""

from __future__ import annotations

import filecmp
import re
from pathlib import Path

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import junit
from beeteam.proof.runners.reporting import Reporting

_DATA = re.compile(r"(?i)(?:^|/)(?:\w*fixtures?\w*|testdata|resources|(?:test-)?classes|samples?|expected|golden)/")
_HEAD = 2000


def read(reporting: Reporting, code: int | None) -> list[NamedResult]:
    """Returns the tests in such reports if they agree with the exit code, since nothing else ties them to this run."""
    reports = [path for path in reporting.reports if _is_report(path, reporting)]
    tests = [test for path in reports for test in junit.parse(path.read_bytes(), reporting.root)]
    has_failures = any(test.bad for test in tests)
    if has_failures != bool(code):
        return []
    return tests


def _is_report(path: Path, reporting: Reporting) -> bool:
    """A file among a test's data is no report, and neither is a copy of a file that was there before."""
    if _DATA.search(path.relative_to(reporting.root).as_posix()) or not path.is_file():
        return False
    with path.open("rb") as file:
        if b"<testsuite" not in file.read(_HEAD):
            return False
    older = (old for old in reporting.older_reports if old not in reporting.reports and old.is_file())
    return not any(filecmp.cmp(path, old, shallow=False) for old in older)
