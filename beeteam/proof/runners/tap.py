"""The Test Anything Protocol, read from a command's output. It gives titles, and no files."""

from __future__ import annotations

import os
import re

from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult

_PLAN = re.compile(r"^1\.\.\d+\s*(?:#.*)?$", re.M)
_POINT = re.compile(r"^( *)(not )?ok \d+ +(?:- )?(.+?)( (?<!\\)# *(?i:skip|todo).*)?$((?:\n\1  .*)*)", re.M)


def parse(output: str) -> list[NamedResult]:
    if not _PLAN.search(output):
        return []
    tests, end = [], 0
    for point in _POINT.finditer(output):
        _, failed, title, skipped, details = point.groups()
        if os.path.isabs(title) and os.path.isfile(title):  # Node names a file like this when it reported no test.
            tests += [NamedResult(title, "", BROKEN, output[end : point.start()])] if failed else []
        elif not re.search(r"type: 'suite'|failureType: 'subtestsFailed'", details):
            tests.append(NamedResult("", title, SKIPPED if skipped else FAILED if failed else PASSED, details))
        end = point.end()
    return tests
