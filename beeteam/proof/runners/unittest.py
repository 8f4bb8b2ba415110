"""unittest, and Django's runner, which is built on it. They report through reporters/python/."""

from __future__ import annotations

import os
import re
from pathlib import Path

from beeteam.proof.folders import walk
from beeteam.proof.results import BROKEN, FAILED, NamedResult
from beeteam.proof.runners.reporting import Reporting

_UNITTEST_FAULT = re.compile(
    r"^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*?)(?=^={70}$|^-{70}\nRan \d)", re.M | re.S
)
_UNITTEST_TOTALS = re.compile(r"^-{70}\nRan (\d+) tests? in \S+\n\n(.*)", re.M)


class Unittest:
    name = "unittest"
    call = re.compile(r"(?:(?:^|-m )unittest|(?:manage\.py|django(?:-admin)?) test)(?=\s|$)")
    takes_path = ".*"  # Its paths say where to look, and -k then narrows what it finds.
    suffixes: tuple[str, ...] = (".py",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        if reporting.starts():
            return reporting.records(self.name)
        return self._from_summary(reporting)

    def select(self, tests: list[NamedResult]) -> list[str]:
        return [_option_for(test) for test in tests]

    def _from_summary(self, reporting: Reporting) -> list[NamedResult]:
        """Reads the output of a Python that had no reporter, as with -I or -S. It names failures, and counts passes."""
        totals = _UNITTEST_TOTALS.findall(reporting.output)
        if not totals:
            return []
        files = [str(folder / name) for folder, names in walk(reporting.root) for name in names if name.endswith(".py")]
        faults: dict[str, NamedResult] = {}
        for method, owner, message in _UNITTEST_FAULT.findall(reporting.output):
            faults[owner + method] = _fault(method, owner, message, files)
        reporting.unreported_starts += len(totals)
        for ran, ending in totals:
            skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d+)", ending)))
            reporting.unnamed_passes += int(ran) - skipped
        reporting.unnamed_passes = max(0, reporting.unnamed_passes - len(faults))
        return list(faults.values())


def _option_for(test: NamedResult) -> str:
    names = [Path(test.file).stem, *test.title.partition("[")[0].split("::")]
    option = f"-k*{'.'.join(names)}"
    if not names[-1]:  # the whole file
        option += "*"
    return option


def _fault(method: str, owner: str, message: str, files: list[str]) -> NamedResult:
    module, _, group = owner.removesuffix(f".{method}").rpartition(".")
    title = f"{group}::{method}"
    if module != "unittest.loader":
        return NamedResult(_file_of(module, files), title, FAILED, message)
    file = _file_of(method, files)  # The loader names the module that it cannot load as a method of its own.
    return NamedResult(file, "" if file else title, BROKEN, message)


def _file_of(module: str, files: list[str]) -> str:
    ending = os.sep + module.replace(".", os.sep) + ".py"
    return min((path for path in files if path.endswith(ending)), key=len, default="")
