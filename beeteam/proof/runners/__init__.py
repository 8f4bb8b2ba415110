"""The test runners that bee-team can read, a file for each."""

from __future__ import annotations

import re
from typing import Protocol

from beeteam.proof.results import NamedResult
from beeteam.proof.runners.cargo import Cargo
from beeteam.proof.runners.ctest import CTest
from beeteam.proof.runners.go import Go
from beeteam.proof.runners.gradle import Gradle
from beeteam.proof.runners.jest import Jest
from beeteam.proof.runners.maven import Maven
from beeteam.proof.runners.mocha import Mocha
from beeteam.proof.runners.nextest import Nextest
from beeteam.proof.runners.node import NodeTest
from beeteam.proof.runners.nox import Nox
from beeteam.proof.runners.pytest import Pytest
from beeteam.proof.runners.reporting import Reporting
from beeteam.proof.runners.tape import Tape
from beeteam.proof.runners.tox import Tox
from beeteam.proof.runners.unittest import Unittest
from beeteam.proof.runners.vitest import Vitest


class Runner(Protocol):
    """What the engine must know of a test runner. A new one gets a file in this folder, and a row in RUNNERS."""

    name: str
    call: re.Pattern[str]  # finds the runner in a shell line; the match ends where its arguments begin
    takes_path: str  # a pattern for its options whose value, in the next word, may be a path
    suffixes: tuple[str, ...]  # of its test files

    def read(self, reporting: Reporting) -> list[NamedResult]:
        """Returns the results, once the command has ended. There are none if it did not start this runner."""

    def select(self, tests: list[NamedResult]) -> list[str]:
        """Returns the arguments that run these tests, and as few others as may be.

        A test whose `title` is empty stands for its whole file.
        """


RUNNERS: tuple[Runner, ...] = (
    Pytest(),
    Unittest(),
    Tox(),
    Nox(),
    Jest(),
    Vitest(),
    Mocha(),
    Tape(),
    NodeTest(),
    Go(),
    Cargo(),
    Nextest(),
    Maven(),
    Gradle(),
    CTest(),
)
