"""Gradle, by the reports of its test tasks. reporters/wrapper.sh makes it go on after a task that fails."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import jvm
from beeteam.proof.runners.reporting import Reporting

_REPORT = r"((?:.*/)?)[^/]+/test-results/(?:[^/]+/)*TEST-[^/]+\.xml"
_FAILED_TASK = re.compile(r"^Execution failed for task '(\S+)'.*\n(.*)", re.M)


class Gradle:
    name = "gradle"
    call = re.compile(r"(?<![\w.=-])gradlew?(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()

    def read(self, reporting: Reporting) -> list[NamedResult]:
        tests = jvm.read_reports(reporting, _REPORT)
        if not tests:
            return []
        failed = [(task, why) for task, why in _FAILED_TASK.findall(reporting.output) if "failing tests" not in why]
        return tests + jvm.build_errors(reporting.output, failed)

    def select(self, tests: list[NamedResult]) -> list[str]:
        """`--tests` fails each module that has no such test, so all of them are run."""
        return []


@contextmanager
def made_to_rerun(xml_files: Iterable[Path]) -> Iterator[None]:
    """Takes Gradle's old reports away, since a task that finds its own is up to date, and runs no test.

    Those of the tasks that did not run meanwhile are put back.
    """
    taken = {}
    for path in xml_files:
        if re.fullmatch(_REPORT, path.as_posix()) and "/build/test-results/" in path.as_posix():
            with suppress(OSError):
                taken[path] = path.read_bytes()
                path.unlink()
    try:
        yield
    finally:
        idle = {folder for folder in {path.parent for path in taken} if not any(folder.glob("TEST-*.xml"))}
        for path, content in taken.items():
            if path.parent in idle:
                with suppress(OSError):  # `gradle clean` has removed the folder.
                    path.write_bytes(content)
