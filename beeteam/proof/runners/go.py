"""`go test`, by the events of -json, which reporters/relay.py keeps."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from beeteam.proof.commands import plain
from beeteam.proof.folders import walk
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult
from beeteam.proof.runners.reporting import Reporting

_OUTCOMES = {"run": FAILED, "fail": FAILED, "pass": PASSED, "skip": SKIPPED}  # A test that never ends has crashed.
_NOT_BUILT = re.compile(r"^FAIL\t(\S+) \[(?:build|setup) failed\]", re.M)
_COMPILER_ERROR = re.compile(r"^(?:vet: )?(\S+\.go):\d+:\d+: .*(?:\n\t.*)*", re.M)
_NOISE = re.compile(r"^=== (?:RUN|PAUSE|CONT|NAME) .*\n|^ *--- PASS: .*\n", re.M)


class Go:
    name = "go"
    call = re.compile(r"(?<![\w.=-])go test(?=\s|$)")
    takes_path = r"-(run|skip|coverprofile|coverpkg|modfile|tags)"
    suffixes: tuple[str, ...] = (".go",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        events = list(reporting.objects("go.jsonl")) or list(_printed_events(reporting.output))
        if not events:
            return []
        build_output = plain("".join(event.get("Output", "") for event in events if "Package" not in event))
        outcomes: dict[tuple[str, str], str] = {}
        printed: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for event in events:
            key = _key(event)
            printed[key].append(event.get("Output", ""))
            if event["Action"] in _OUTCOMES:
                outcomes[key] = _OUTCOMES[event["Action"]]
        # With -count, a test runs several times, and a later pass does not undo a failure.
        outcomes.update({_key(event): FAILED for event in events if event["Action"] == "fail"})
        packages = _Packages(reporting.root)
        tests = []
        for (package, title), outcome in outcomes.items():
            if title:
                message = _NOISE.sub("", "".join(printed[package, title]))
                tests.append(NamedResult(packages.file(package, title), title, outcome, message))
        not_built = _NOT_BUILT.findall("".join(event.get("Output", "") for event in events))
        explained = {package for (package, title), outcome in outcomes.items() if title and outcome == FAILED}
        for (package, title), outcome in outcomes.items():
            if not title and outcome == FAILED and package not in {*explained, *not_built}:
                tests.append(NamedResult(packages.folder(package), "", BROKEN, "".join(printed[package, ""])))
        return tests + _build_errors(build_output, list(map(packages.folder, not_built)), packages.module_folders)

    def select(self, tests: list[NamedResult]) -> list[str]:
        folders = (os.path.dirname(test.file) if test.file.endswith(".go") else test.file for test in tests)
        packages = [f"./{folder}" for folder in dict.fromkeys(folders)]
        if not all(test.title for test in tests):
            return packages
        names = dict.fromkeys(test.word for test in tests)
        return [f"-run=^({'|'.join(names)})$", *packages]


def _key(event: dict[str, str]) -> tuple[str, str]:
    return event.get("Package", ""), event.get("Test", "")


def _printed_events(output: str) -> Iterator[dict[str, str]]:
    """Yields the events in the output, for a script that passes the wrapper by and gives go its own -json."""
    for line in re.findall(r'^{"(?:Time|ImportPath)":.*"Action":.*', output, re.M):
        with suppress(ValueError):
            yield json.loads(line)


def _build_errors(output: str, not_built: list[str], folders: list[str]) -> list[NamedResult]:
    """Returns a result for each file with errors, and for each package that was not built because of another."""
    errors: defaultdict[str, list[str]] = defaultdict(list)
    for error in _COMPILER_ERROR.finditer(output):
        # The compiler's paths start from wherever go was started, which is one of these folders.
        paths = (os.path.normpath(os.path.join(folder, error[1])) for folder in [*folders, *not_built])
        file = next(filter(os.path.isfile, paths), os.path.normpath(error[1]))
        errors[file].append(error[0])
    blamed = set(map(os.path.dirname, errors))
    files = [NamedResult(path, "", BROKEN, "\n".join(lines)) for path, lines in errors.items()]
    return files + [NamedResult(folder, "", BROKEN, output[-2000:]) for folder in not_built if folder not in blamed]


class _Packages:
    """Finds the folder of an import path, and the file that declares a test."""

    def __init__(self, root: Path) -> None:
        folders = [*reversed(root.parents), *(folder for folder, names in walk(root) if "go.mod" in names)]
        self._modules: dict[str, Path] = {}
        for folder in folders:
            module = re.search(r'^module\s+"?([^\s"]+)', _text(folder / "go.mod"), re.M)
            if module:
                self._modules[module[1]] = folder
        self.module_folders = [str(root), *map(str, self._modules.values())]
        self._tests: dict[str, dict[str, str]] = {}
        self._root = root

    def folder(self, package: str) -> str:
        modules = [name for name in self._modules if f"{package}/".startswith(f"{name}/")]
        if modules:
            module = max(modules, key=len)
            return str(self._modules[module] / package[len(module) + 1 :])
        if package == "command-line-arguments":  # The command named files, and not a package.
            return str(self._root)
        return package

    def file(self, package: str, title: str) -> str:
        if package not in self._tests:
            sources = Path(self.folder(package)).glob("*_test.go")
            self._tests[package] = {
                name: str(path) for path in sorted(sources) for name in re.findall(r"^func (\w+)\(", _text(path), re.M)
            }
        return self._tests[package].get(title.partition("/")[0]) or self.folder(package)


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if os.path.isfile(path) else ""
