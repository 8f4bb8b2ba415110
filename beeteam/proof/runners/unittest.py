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
    call = re.compile(r"(?:^|-m )unittest(?=\s|$)")
    takes_path = ".*"  # Its paths say where to look, and -k then narrows what it finds.
    suffixes: tuple[str, ...] = (".py",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        return reporting.records(self.name) if reporting.starts() else self._from_summary(reporting)

    def select(self, tests: list[NamedResult]) -> list[str]:
        names = ([Path(test.file).stem, *test.title.partition("[")[0].split("::")] for test in tests)
        return [f"-k*{'.'.join(parts)}{'' if parts[-1] else '*'}" for parts in names]

    def _from_summary(self, reporting: Reporting) -> list[NamedResult]:
        """Where Python was started without the reporter, as with -I or -S. Failures have names, and passes a count."""
        totals = _UNITTEST_TOTALS.findall(reporting.output)
        if not totals:
            return []
        files = [str(folder / name) for folder, names in walk(reporting.root) for name in names if name.endswith(".py")]
        faults: dict[str, NamedResult] = {}
        for method, owner, message in _UNITTEST_FAULT.findall(reporting.output):
            module, _, group = owner.removesuffix(f".{method}").rpartition(".")
            unloaded = module == "unittest.loader"
            ending = os.sep + (method if unloaded else module).replace(".", os.sep) + ".py"
            file = min((path for path in files if path.endswith(ending)), key=len, default="")
            title = "" if unloaded and file else f"{group}::{method}"
            faults[owner + method] = NamedResult(file, title, BROKEN if unloaded else FAILED, message)
        reporting.unreported_starts += len(totals)
        for ran, ending in totals:
            skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d+)", ending)))
            reporting.unnamed_passes += int(ran) - skipped
        reporting.unnamed_passes = max(0, reporting.unnamed_passes - len(faults))
        return list(faults.values())
