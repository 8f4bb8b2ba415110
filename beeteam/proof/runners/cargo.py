"""`cargo test`. Stable Rust has no machine-readable report, so this reads its fixed line for each test."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from beeteam.proof.folders import walk
from beeteam.proof.results import BROKEN, FAILED, PASSED, SKIPPED, NamedResult
from beeteam.proof.runners.reporting import Reporting

_PROGRAM = re.compile(r"^ +(?:Running (?:unittests )?(\S+) \(\S*?([\w-]+)-[0-9a-f]+\)|Doc-tests (\S+))$", re.M)
_TEST = re.compile(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (.*)", re.M)
_FAILURE = re.compile(r"^---- (.+) stdout ----\n(.*?)(?=^---- .+ stdout ----$|^failures:$)", re.M | re.S)
_COMPILER_ERROR = re.compile(r"^error(?:\[E\d+\])?: .*\n +--> (\S+?):\d+:\d+(?:\n.+)*", re.M)


class Cargo:
    name = "cargo"
    call = re.compile(r"(?<![\w.=-])cargo(?: \+\S+)? (?:test|t)(?=\s|$)")
    takes_path = r"-.*"
    suffixes: tuple[str, ...] = (".rs",)

    def read(self, reporting: Reporting) -> list[NamedResult]:
        programs = _PROGRAM.split(reporting.output)[1:]  # four parts for each: the pattern's groups, and its output
        files = sources(reporting.root) if programs else []
        tests = []
        for start in range(0, len(programs), 4):
            file, program, documented, output = programs[start : start + 4]
            prefix = ""
            if documented or file.startswith("src/"):
                # Each crate of a workspace has a src/lib.rs, so its tests are told apart by the crate's name.
                prefix = f"{documented or program}::"
            tests += _program_results(file or "", prefix, output, files)
        return tests + _build_errors(reporting.output)

    def select(self, tests: list[NamedResult]) -> list[str]:
        if all(test.title and test.file.endswith(".rs") and " - " not in test.title for test in tests):
            return ["--", "--exact", *map(_name_in_program, tests)]
        paths = [PurePosixPath(test.file) for test in tests]
        if all(path.parent.name == "tests" for path in paths):
            return [f"--test={path.stem}" for path in paths]
        return []


def sources(root: Path) -> list[str]:
    """Returns the paths of the project's Rust files."""
    return [f"{folder}/{name}" for folder, names in walk(root) for name in names if name.endswith(".rs")]


def _name_in_program(test: NamedResult) -> str:
    """Returns the name that cargo knows the test by, without its crate and its number."""
    title = test.title
    if test.file.startswith("src/"):
        title = title.partition("::")[2]
    return re.sub(r" \(\d+\)$", "", title)


def _build_errors(output: str) -> list[NamedResult]:
    if not re.search(r"^error: could not compile ", output, re.M):
        return []
    errors: defaultdict[str, list[str]] = defaultdict(list)
    for error in _COMPILER_ERROR.finditer(output):
        errors[error[1]].append(error[0])
    if not errors:
        return [NamedResult("", "", BROKEN, output[-2000:])]
    return [NamedResult(file, "", BROKEN, "\n".join(dict.fromkeys(messages))) for file, messages in errors.items()]


def _program_results(file: str, prefix: str, output: str, sources: list[str]) -> list[NamedResult]:
    messages = dict(_FAILURE.findall(output))
    failure_lists = re.findall(r"^failures:\n((?:    .+\n)+)\ntest result: ", output, re.M)
    failed = {line.strip() for lines in failure_lists for line in lines.splitlines()}
    # What a failing test printed comes after this heading, and may look like a result.
    lines = output.partition("\nfailures:\n")[0]
    finished = "\ntest result: " in output
    tests = []
    overflowed = re.findall(r"^thread '(.+)' .*has overflowed its stack", output, re.M)
    statuses = {**dict(_TEST.findall(lines)), **dict.fromkeys(overflowed, "FAILED")}
    for title, status in statuses.items():
        if status.startswith("ignored"):
            outcome = SKIPPED
        elif title in failed or status.startswith("FAILED"):
            outcome = FAILED
        elif finished or status.startswith("ok"):
            outcome = PASSED
        else:
            outcome = FAILED
        if file:
            path = module_file(file, title, sources)
            name = prefix + title
        else:  # A doctest's title starts with its file.
            path, _, item = re.sub(r" ?\(line \d+\)", "", title).partition(" -")
            name = f"{prefix}doc -{item}"
        tests.append(NamedResult(path, name, outcome, messages.get(title, "")))
    if not (finished or overflowed) and re.search(r"^running \d+ tests?$", output, re.M):
        tests.append(NamedResult(file, "", BROKEN, f"The test program ended before its last test.\n{output[-1500:]}"))
    return tests


def module_file(top: str, title: str, sources: list[str]) -> str:
    """Returns the file of the test's module, as a path in its crate. cargo names only the program's `top` file."""
    modules = title.split("::")[:-1]
    for end in range(len(modules), 0, -1):
        stem = PurePosixPath(top).parent.joinpath(*modules[:end])
        for path in (f"{stem}.rs", f"{stem}/mod.rs"):
            if any(source.endswith(f"/{path}") for source in sources):
                return path
    return top
