"""What one run of a suite gave: a result for each test."""

from __future__ import annotations

import re
import signal
from dataclasses import dataclass, field
from typing import Any

from beeteam.proof.echoes import without_echoed_source
from beeteam.run import stored

PASSED = "passed"
FAILED = "failed"
SKIPPED = "skipped"
BROKEN = "broken"  # It could not be loaded or built, so it did not run.
UNFINISHED = "The runner ended in the middle of this test."  # the message of a failure that has none of its own
_STOPS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)  # A crash raises other signals.
# How make, go, cargo, jest, tox and Maven tell that such a signal ended a program which they had started.
_CHILD_STOPPED = re.compile(
    r"""(?mx) ^\S*make\S*:\ \*\*\*\ .*\ (?:Killed|Terminated|Hangup|Error\ 1(?:29|37|43))(?::\ \d+)?$
    | ^signal:\ (?:killed|terminated|hangup)$ | \(signal:\ \d+,\ SIG(?:KILL|TERM|HUP)\b
    | was\ terminated\ by\ another\ process:\ signal=SIG(?:KILL|TERM|HUP)
    | ^\S+:\ exit\ -(?:1|9|15)\ \( | ^\[ERROR\]\ Process\ Exit\ Code:\ 1(?:29|37|43)$"""
)


@stored.stored()
@dataclass(frozen=True)
class NamedResult:
    file: str  # relative to the folder in which the command started; "" if the runner does not say
    title: str  # "" for the file as a whole
    outcome: str
    message: str = ""
    runner: str = ""

    @property
    def name(self) -> str:
        return "::".join(filter(None, (self.file, self.title))) or "the suite"

    @property
    def bad(self) -> bool:
        return self.outcome in (FAILED, BROKEN)

    @property
    def said(self) -> str:
        """The failure itself and what the test printed, without the source that its traceback echoes."""
        return without_echoed_source(self.message)

    @property
    def word(self) -> str:
        """The part of the title that stands in the test's source: no class, group or parameter."""
        title = re.sub(r" ?\[.*| \(\d+\)$", "", self.title, flags=re.DOTALL)
        if self.runner == "go":
            return title.partition("/")[0]
        return re.split(r"::| > ", title)[-1]

    def is_in(self, path: str) -> bool:
        """Returns whether the test is in that file. Some runners give only the end of its path, so that decides."""
        return bool(self.file) and f"/{path}".endswith(f"/{self.file}")


@stored.stored(tests=stored.list_of(NamedResult))
@dataclass(frozen=True)
class SuiteRun:
    command: str
    code: int | None  # None: it timed out
    output: str  # its end
    seconds: float = 0
    tests: list[NamedResult] = field(default_factory=list)
    unnamed_passes: int = 0  # passes that the runner counted, but did not name
    never_ran: str = ""  # a later part of the command that a failing runner kept from running
    found: bool = False  # whether the text that a check expects was printed, and not merely in echoed source
    notes: list[str] = field(default_factory=list)  # whole sentences for the report, on how the command was run

    @property
    def killed(self) -> bool:
        """Whether a signal from outside ended the command. That is an accident, and says nothing about the code."""
        if not self.code or re.search(r"\bg?timeout\s", self.command):  # `timeout` sends its own signals.
            return False
        return -self.code in _STOPS or self.code - 128 in _STOPS or bool(_CHILD_STOPPED.search(self.output))

    @property
    def named(self) -> bool:
        return bool(self.tests or self.unnamed_passes)

    @property
    def failing(self) -> list[str]:
        return sorted(test.name for test in self.tests if test.bad)

    @property
    def passing(self) -> list[str]:
        return sorted(test.name for test in self.tests if test.outcome == PASSED)

    def dump(self) -> dict[str, Any]:
        data: dict[str, Any] = stored.dump(self)
        return data

    @staticmethod
    def load(data: dict[str, Any]) -> SuiteRun:
        return stored.load(SuiteRun, data)
