"""JUnit XML, which nearly every other runner can write."""

from __future__ import annotations

import os
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, TestCase

from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult


def parse(xml: bytes, root: Path) -> list[NamedResult]:
    """Returns the tests in a report. One that passed when the runner tried it again has passed."""
    try:
        report = JUnitXml.fromstring(xml)
    except (SyntaxError, JUnitXmlError) as error:
        return [NamedResult("", "", BROKEN, f"The JUnit report cannot be read: {error}")]
    cases = map(TestCase.fromelem, report._elem.iter("testcase"))
    return [_result(case, root) for case in cases if case is not None]


def _result(case: TestCase, root: Path) -> NamedResult:
    faults = [entry for entry in case.result if isinstance(entry, (Error, Failure))]
    is_skipped = any(isinstance(entry, Skipped) for entry in case.result) or case._elem.get("status") == "disabled"
    message = "\n".join(f"{fault.message or ''}\n{fault.text or ''}" for fault in faults)
    if faults:
        message += "".join(f"\n{printed}" for printed in (case.system_out, case.system_err) if printed)
    file = case._elem.get("file") or ""
    group = case.classname or ""
    name = case.name or ""
    if message.startswith("collection failure"):  # pytest's words
        return NamedResult(file or _python_file(name, root), "", BROKEN, message)
    if not file and os.path.isfile(root / group):
        file = group
        group = ""
    file = file or _python_file(group, root)
    if file.endswith(".py"):  # The group is the module and then the class, and the file already says the module.
        group = group.rpartition(Path(file).stem)[2].strip(".").replace(".", "::")
    if faults:
        outcome = FAILED
    elif is_skipped:
        outcome = SKIPPED
    else:
        outcome = PASSED
    return NamedResult(file.removeprefix("./"), "::".join(filter(None, (group, name))), outcome, message)


def _python_file(dotted: str, root: Path) -> str:
    parts = dotted.split(".")
    paths = ("/".join(parts[:end]) + ".py" for end in range(len(parts), 0, -1))
    return next((path for path in paths if os.path.isfile(root / path)), "")
