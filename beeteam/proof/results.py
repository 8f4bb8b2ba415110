"""What one run of a suite gave: a result for each test."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from beeteam.run import stored

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
BROKEN = "broken"  # It could not be loaded or built, so it did not run.


@stored.stored()
@dataclass(frozen=True)
class Result:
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
    def word(self) -> str:
        """The part of the title that stands in the test's source: no class, group or parameter."""
        title = re.sub(r"\[.*| \(\d+\)$", "", self.title, flags=re.DOTALL)
        return title.partition("/")[0] if self.runner == "go" else re.split(r"::| > ", title)[-1]

    def is_in(self, path: str) -> bool:
        """Some runners give a path from their own package's folder, so the end of the path decides."""
        return bool(self.file) and f"/{path}".endswith(f"/{self.file}")


@stored.stored(tests=stored.list_of(Result))
@dataclass(frozen=True)
class SuiteRun:
    command: str
    code: int | None  # None: it timed out
    output: str  # its end
    seconds: float = 0
    tests: list[Result] = field(default_factory=list)
    unnamed_passes: int = 0  # passes that the runner counted, but did not name
    never_ran: str = ""  # a later part of the command that a failing runner kept from running
    found: bool = False  # whether the text that a check expects was anywhere in the output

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
