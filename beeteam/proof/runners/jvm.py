"""What Maven and Gradle have in common: a folder of JUnit reports for each module, and classes in place of files."""

from __future__ import annotations

import dataclasses
import re
from collections import defaultdict
from pathlib import Path

from beeteam.proof.folders import walk
from beeteam.proof.results import BROKEN, NamedResult
from beeteam.proof.runners import junit
from beeteam.proof.runners.reporting import Reporting

SUFFIXES = (".java", ".kt", ".scala", ".groovy")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_COMPILER_ERROR = re.compile(r"^(?:\[ERROR\] |e: (?:file://)?)?(/.+?\.(?:java|kt)):\[?\d+(?!.*warning:).*", re.M)


def read_reports(reporting: Reporting, folder_pattern: str) -> list[NamedResult]:
    """Returns the tests in the run's reports. The pattern matches a report's path; its group is the module's folder."""
    if reporting.starts() and not _builds(reporting):
        return []  # Another runner's tests wrote them.
    tests = []
    sources: dict[Path, dict[str, list[Path]]] = {}
    for path in reporting.reports:
        place = re.fullmatch(folder_pattern, path.relative_to(reporting.root).as_posix())
        if not place or _is_fixture(path.parent, reporting.root / place[1], reporting.root):
            continue
        module = reporting.root / place[1]
        if module not in sources:
            sources[module] = _sources(module)
        tests += [_placed(test, place[1], sources[module]) for test in junit.parse(path.read_bytes(), module)]
    return tests


def build_errors(output: str, failed_steps: list[tuple[str, str]]) -> list[NamedResult]:
    """Returns what failed besides tests: each file that does not compile, and each other step with its message."""
    if not failed_steps:
        return []
    errors: defaultdict[str, list[str]] = defaultdict(list)
    for error in _COMPILER_ERROR.finditer(output):
        errors[error[1]].append(error[0])
    files = [NamedResult(path, "", BROKEN, "\n".join(dict.fromkeys(lines))) for path, lines in errors.items()]
    others = [(step, message) for step, message in failed_steps if not (files and "compile" in step.lower())]
    return files + [NamedResult("", step, BROKEN, message) for step, message in others]


def _builds(reporting: Reporting) -> bool:
    """Whether the command is seen to run Maven or Gradle."""
    started = reporting.starts("maven") or reporting.starts("gradle")
    return bool(started or re.search(r"^(?:\[INFO\] )?BUILD (?:SUCCESS|FAIL)", reporting.output, re.M))


def _is_fixture(folder: Path, module: Path, root: Path) -> bool:
    """Whether the reports are a test's data: among its sources, or in a project inside another's build folder."""
    if re.search(r"(?:^|/)src/(?:test|main|it)/", folder.relative_to(root).as_posix()):
        return True
    above = [path for path in (module, *module.parents) if root in path.parents and path.name in ("target", "build")]
    return any((path.parent / name).exists() for path in above for name in _BUILD_FILES)


def _sources(module: Path) -> dict[str, list[Path]]:
    """Returns the module's source files, by the name of their class."""
    by_class: defaultdict[str, list[Path]] = defaultdict(list)
    for folder, names in walk(module / "src"):
        for name in names:
            if name.endswith(SUFFIXES):
                by_class[name.partition(".")[0]].append(folder / name)
    return by_class


def _placed(test: NamedResult, module: str, sources: dict[str, list[Path]]) -> NamedResult:
    """Gives the test its class's file. Failing that, its module tells it from a class of the same name in another."""
    qualified, _, method = test.title.partition("::")
    package, _, group = qualified.rpartition(".")
    method = re.sub(r"^(\w+)\([\w., ]*\)", r"\1", method)  # JUnit 5 adds the types of the parameters.
    for path in sources.get(group.partition("$")[0], []):
        if path.parent.as_posix().endswith(package.replace(".", "/")):
            return dataclasses.replace(test, file=str(path), title="::".join(filter(None, (group, method))))
    return dataclasses.replace(test, title="::".join(filter(None, (module.rstrip("/"), qualified, method))))
