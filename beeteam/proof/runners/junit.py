"""JUnit XML, which nearly every other runner can write."""

from __future__ import annotations

import glob
import os
from pathlib import Path

from junitparser import JUnitXml, JUnitXmlError, Skipped, TestCase

from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, Result
from beeteam.proof.runners.reporting import Reporting


class JUnitFile:
    """The report that a gate names. Made before the command runs, so that a report of an earlier run never counts."""

    def __init__(self, reporting: Reporting, pattern: str) -> None:
        self._pattern = os.path.join(glob.escape(str(reporting.root)), pattern)
        self._root = reporting.root
        self._before = self._reports()

    def read(self) -> list[Result]:
        fresh = [path for path, written in self._reports().items() if self._before.get(path) != written]
        tests = [test for path in fresh for test in parse(path.read_bytes(), self._root)]
        for path in set(fresh) - self._before.keys():
            path.unlink()
        return tests

    def _reports(self) -> dict[Path, int]:
        named = map(Path, sorted(glob.glob(self._pattern, recursive=True)))
        paths = (path for found in named for path in (sorted(found.rglob("*.xml")) if found.is_dir() else [found]))
        return {path: path.stat().st_ctime_ns for path in paths if path.is_file()}


def parse(xml: bytes, root: Path) -> list[Result]:
    try:
        report = JUnitXml.fromstring(xml)
    except (SyntaxError, JUnitXmlError) as error:
        return [Result("", "", BROKEN, f"The JUnit report cannot be read: {error}")]
    cases = map(TestCase.fromelem, report._elem.iter("testcase"))
    return [_result(case, root) for case in cases if case is not None]


def _result(case: TestCase, root: Path) -> Result:
    faults = [entry for entry in case.result if not isinstance(entry, Skipped)]
    message = "\n".join(f"{fault.message or ''}\n{fault.text or ''}" for fault in faults)
    file, group, name = case._elem.get("file") or "", case.classname or "", case.name or ""
    if message.startswith("collection failure"):  # pytest's words
        return Result(file or _python_file(name, root), "", BROKEN, message)
    if not file and os.path.isfile(root / group):
        file, group = group, ""
    file = file or _python_file(group, root)
    if file.endswith(".py"):  # The group is the module and then the class, and the file already says the module.
        group = group.rpartition(Path(file).stem)[2].strip(".").replace(".", "::")
    outcome = FAILED if faults else SKIPPED if case.result else PASSED
    return Result(file.removeprefix("./"), "::".join(filter(None, (group, name))), outcome, message)


def _python_file(dotted: str, root: Path) -> str:
    parts = dotted.split(".")
    paths = ("/".join(parts[:end]) + ".py" for end in range(len(parts), 0, -1))
    return next((path for path in paths if os.path.isfile(root / path)), "")
