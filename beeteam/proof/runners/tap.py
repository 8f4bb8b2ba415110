"""The Test Anything Protocol, read from a command's output. It gives titles, and no files."""

from __future__ import annotations

import os
import re

from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult

_PLAN = re.compile(r"^1\.\.\d+\s*(?:#.*)?$", re.M)
_POINT = re.compile(r"^( *)(not )?ok \d+ +(?:- )?(.+?)( (?<!\\)# *(?i:skip|todo).*)?$((?:\n\1  .*)*)", re.M)


def parse(output: str) -> list[NamedResult]:
    """Returns the tests in the output, or none if it has no TAP plan."""
    if not _PLAN.search(output):
        return []
    tests = []
    end = 0
    for point in _POINT.finditer(output):
        _, failed, title, skipped, details = point.groups()
        if os.path.isabs(title) and os.path.isfile(title):  # Node names a file like this when it reported no test.
            if failed:
                tests.append(NamedResult(title, "", BROKEN, output[end : point.start()]))
        elif not re.search(r"type: 'suite'|failureType: 'subtestsFailed'", details):
            outcome = FAILED if failed else PASSED
            if skipped:
                outcome = SKIPPED
            tests.append(NamedResult("", title, outcome, details))
        end = point.end()
    return tests
