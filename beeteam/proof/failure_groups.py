"""Groups a suite's failures by their likely cause, so that each cause is mended once."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from beeteam.proof import selection
from beeteam.proof.results import NamedResult, SuiteRun
from beeteam.proof.test_files import is_test_file
from beeteam.text import one_line

_ERROR = re.compile(r"^(?:E +|\s*)((?:[\w.]*(?:Error|Exception)\b|panic: |error\[).*)|^E +(.+)|\.go:[\d:]+ (.+)", re.M)
_ASSERTION = re.compile(r"assert|expect|^Failed\b", re.I)
_PLACE = re.compile(r"(?<![\w/.-])(?:File \")?((?:[\w.-]+/)*[\w-][\w.-]*\.[a-z]{1,3})(?:\", line |:)(\d+)")
_SHOWN = 3


@dataclass(frozen=True)
class FailureGroup:
    title: str
    tests: list[str]
    output: str
    command: str  # runs just these, where the runner allows it; otherwise the whole suite


def by_cause(suite_run: SuiteRun, cwd: Path = Path()) -> list[FailureGroup]:
    """Returns the groups of failures, the largest first. `cwd` is the folder in which the suite's command runs."""
    groups: defaultdict[str, list[NamedResult]] = defaultdict(list)
    for test in suite_run.tests:
        if test.bad:
            groups[_cause(test)].append(test)
    if not groups and suite_run.code != 0:
        return [FailureGroup("The suite fails, and names no test", [], suite_run.output, suite_run.command)]
    largest_first = sorted(groups.values(), key=len, reverse=True)
    return [_group(tests, suite_run.command, cwd) for tests in largest_first]


def _group(tests: list[NamedResult], command: str, cwd: Path) -> FailureGroup:
    error = _error(tests[0]) or "A test fails"
    return FailureGroup(
        title=one_line(f"{error} ({tests[0].name})", 200),
        tests=[test.name for test in tests],
        output="\n\n".join(f"{test.name}\n{test.message}" for test in tests[:_SHOWN]),
        command=selection.only(command, tests, cwd) or command,
    )


def _error(test: NamedResult) -> str:
    errors = ["".join(match) for match in _ERROR.findall(test.message)]
    if errors:
        return errors[0].strip()
    return test.message.strip().partition("\n")[0]


def _cause(test: NamedResult) -> str:
    """Returns the line of source that raised; else the exception; else, for an assertion, the test's own file."""
    places = [f"{path}:{line}" for path, line in _PLACE.findall(test.message) if _is_source(path, test)]
    if places:  # Python prints the innermost call last, and the others print it first.
        return places[-1] if test.file.endswith(".py") else places[0]
    error = _error(test)
    if test.title and (_ASSERTION.search(error) or not re.search(r"Error|Exception|panic", error)):
        return test.file or test.word
    return re.sub(r"\d+", "#", error)


def _is_source(path: str, test: NamedResult) -> bool:
    return not (is_test_file(path) or test.is_in(path) or re.search(r"node_modules|site-packages|^\.", path))
