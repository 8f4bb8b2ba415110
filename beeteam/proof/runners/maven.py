"""Maven, by the reports of Surefire and Failsafe. reporters/wrapper.sh makes it go on after a test that fails."""

from __future__ import annotations

import re

from beeteam.proof.results import NamedResult
from beeteam.proof.runners import jvm
from beeteam.proof.runners.reporting import Reporting

_REPORT = r"((?:.*/)?)[^/]+/(?:surefire|failsafe)-reports/TEST-[^/]+\.xml"
_FAILED_GOAL = re.compile(r"^\[ERROR\] Failed to execute goal (?:\S+:(\S+) \(.*?\) )?on project (\S+): (.*)", re.M)
_CRASH = re.compile(r"^\[ERROR\] .*(?:forked VM terminated without|There was a timeout).*", re.M)
_SKIPPED_MODULE = re.compile(r"^\[INFO\] (.+?) \.* ?SKIPPED$", re.M)


class Maven:
    name = "maven"
    call = re.compile(r"(?<![\w.=-])mvn[wd]?(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()  # A file's name does not tell whether Maven or Gradle runs it.

    def read(self, reporting: Reporting) -> list[NamedResult]:
        tests = jvm.read_reports(reporting, _REPORT)
        if not tests:
            return []
        goals = _FAILED_GOAL.findall(reporting.output)
        failed = [(f"{module}: {goal or 'build'}", why) for goal, module, why in goals if "test failures" not in why]
        failed += [("the tests' JVM", line) for line in _CRASH.findall(reporting.output)[:1]]
        if not reporting.never_ran:
            reporting.never_ran = _never_ran(reporting)
        return tests + jvm.build_errors(reporting.output, failed)

    def select(self, tests: list[NamedResult]) -> list[str]:
        if not all(re.fullmatch(r"\w+::\w+", test.title) for test in tests):
            return []
        names = (test.title.replace("::", "#") for test in tests)
        # The modules that have none of these tests must not fail for that.
        lenient = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
        return [f"-Dtest={','.join(dict.fromkeys(names))}", *lenient]


def _never_ran(reporting: Reporting) -> str:
    """Says which tests a failure kept Maven from running, if any."""
    if _CRASH.search(reporting.output):
        return "the tests after the one that ended the JVM"
    skipped = _SKIPPED_MODULE.search(reporting.output)
    if skipped:
        return f"the module {skipped[1]}"
    failed = _FAILED_GOAL.search(reporting.output)
    is_quiet = "[INFO] BUILD FAILURE" not in reporting.output  # It then lists no modules.
    if failed and is_quiet and sum(path.name == "pom.xml" for path in reporting.older_reports) > 1:
        return f"the modules after {failed[2]}"
    return ""
