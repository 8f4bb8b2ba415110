"""Reads the names of failed tests from a test runner's output."""

from __future__ import annotations

import re

from beeteam.text import printable

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_TIMING = re.compile(r" (?:[(\[](?:< )?(?:[\d.]+ ?(?:ms|s|m) ?)+[)\]]|\d+ms)$")
_LONGEST_LINE = 1000
_RUNNERS = {
    "pytest": r"(?:FAILED|ERROR) ([^\s:]+(?:\.py|::[^\s\[]+(?:\[.*?\])?))(?: - .*)?",
    "pytest -v": r"(\S+\.py::.+?) (?:FAILED|ERROR)(?: +\[ *\d+%\])?",
    "unittest": r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \([\w.]+\))(?: [(\[].*)?",
    "go": r"--- FAIL: (\S+) \(.*",
    "cargo": r"test (.+?)(?: - should panic)? \.\.\. FAILED",
    "cargo -q": r"---- (.+) stdout ----",
    "TAP": r"not ok \d+ (?:- )?(?!.* # (?i:TODO|SKIP))(.+)",
    "node spec": r"✖ (?!failing tests:|\d+ problems? \(|.* # TODO)(.+)",
    "jest": r"● (?!Console$|Validation |Deprecation )(.+)",
    "vitest": r"FAIL +(\S.* > .+|\S+(?= \[ ))(?: \[ .*)?",
    "rspec": r"rspec \S+ # (.+)",
    "Maven": r"(?:\[ERROR\] )?(?!Tests run:)(\S+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!",
    "Gradle": r"(\w\S* > .+) FAILED",
    "dotnet": r"Failed (.+) \[(?:< )?\d[\d. hms]*\]",
}
_LINES = [re.compile(pattern) for pattern in _RUNNERS.values()]
_HINT = re.compile(r"FAIL|ERROR|UNEXPECTED|Failed|not ok|rspec|stdout|[✖●]")
_MOCHA_SUMMARY = re.compile(r"^  \d+ failing$", re.MULTILINE)
_MOCHA_TITLE = re.compile(r"^  \d+\) ((?:.+\n {7,}){0,10}?.+):$", re.MULTILINE)


def failing_tests(output: str) -> list[str]:
    """Sorted and without timings, so that two runs can be compared."""
    text = plain(output)
    lines = (line.strip()[:_LONGEST_LINE] for line in text.split("\n") if _HINT.search(line))
    names = {_TIMING.sub("", found[1]) for line in lines for pattern in _LINES if (found := pattern.fullmatch(line))}
    if summary := _MOCHA_SUMMARY.search(text):
        names.update(" ".join(title.split()) for title in _MOCHA_TITLE.findall(text, summary.end()))
    return sorted(names)


def plain(output: str) -> str:
    """Without colours and control characters."""
    return printable(_ESCAPE.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))
