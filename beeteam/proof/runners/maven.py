"""Maven, by the reports of Surefire and Failsafe. reporters/wrapper.sh makes it go on after a test that fails."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from beeteam.proof.results import Result
from beeteam.proof.runners import jvm
from beeteam.proof.runners.reporting import Reporting

_REPORT = r"((?:.*/)?)[^/]+/(?:surefire|failsafe)-reports/TEST-[^/]+\.xml"
_FAILED_GOAL = re.compile(r"^\[ERROR\] Failed to execute goal (?:\S+:(\S+) \(.*?\) )?on project (\S+): (.*)", re.M)
_CRASH = re.compile(r"^\[ERROR\] .*(?:forked VM terminated without|There was a timeout).*", re.M)
_SKIPPED_MODULE = re.compile(r"^\[INFO\] (.+?) \.* ?SKIPPED$|^\[ERROR\] +mvn <\w+> -rf (\S+)", re.M)


class Maven:
    name = "maven"
    call = re.compile(r"(?<![\w.=-])mvn[wd]?(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()  # A file's name does not tell whether Maven or Gradle runs it.

    def read(self, reporting: Reporting) -> list[Result]:
        tests = jvm.read_reports(reporting, _REPORT)
        if not tests:
            return []
        goals = _FAILED_GOAL.findall(reporting.output)
        failed = [(f"{module}: {goal or 'build'}", why) for goal, module, why in goals if "test failures" not in why]
        failed += [("the tests' JVM", line) for line in _CRASH.findall(reporting.output)[:1]]
        skipped = _SKIPPED_MODULE.search(reporting.output)
        if skipped and (skipped[1] or "Reactor Summary" not in reporting.output):
            reporting.never_ran = f"the module {skipped[1]}" if skipped[1] else f"the modules after {skipped[2]}"
        if _CRASH.search(reporting.output):
            reporting.never_ran = "the tests after the one that ended the JVM"
        return tests + jvm.build_errors(reporting.output, failed)

    def select(self, tests: list[Result]) -> list[str]:
        names = (f"{PurePosixPath(test.file).stem}#{test.word or '*'}" for test in tests)
        # The modules that have none of these tests must not fail for that.
        lenient = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
        if not all(re.fullmatch(r"\w*", test.word) and "$" not in test.title for test in tests):
            return []
        return [f"-Dtest={','.join(dict.fromkeys(names))}", *lenient]
