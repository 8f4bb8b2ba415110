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
        parts = _PROGRAM.split(reporting.output)
        files = sources(reporting.root) if parts[1:] else []
        tests = []
        for file, program, documented, output in zip(*(parts[start::4] for start in (1, 2, 3, 4))):
            # Each crate of a workspace has a src/lib.rs, so its tests are told apart by the crate's name.
            prefix = f"{documented or program}::" if documented or file.startswith("src/") else ""
            tests += _program_results(file or "", prefix, output, files)
        if re.search(r"^error: could not compile ", reporting.output, re.M):
            errors: defaultdict[str, list[str]] = defaultdict(list)
            for error in _COMPILER_ERROR.finditer(reporting.output):
                errors[error[1]].append(error[0])
            for file, messages in errors.items() or [("", [reporting.output[-2000:]])]:
                tests.append(NamedResult(file, "", BROKEN, "\n".join(dict.fromkeys(messages))))
        return tests

    def select(self, tests: list[NamedResult]) -> list[str]:
        if all(test.title and test.file.endswith(".rs") and " - " not in test.title for test in tests):
            titles = (test.title.partition("::")[2] if test.file.startswith("src/") else test.title for test in tests)
            return ["--", "--exact", *(re.sub(r" \(\d+\)$", "", title) for title in titles)]
        paths = [PurePosixPath(test.file) for test in tests]
        return [f"--test={path.stem}" for path in paths] if all(path.parent.name == "tests" for path in paths) else []


def sources(root: Path) -> list[str]:
    """The paths of the project's Rust files."""
    return [f"{folder}/{name}" for folder, names in walk(root) for name in names if name.endswith(".rs")]


def _program_results(file: str, prefix: str, output: str, sources: list[str]) -> list[NamedResult]:
    messages = dict(_FAILURE.findall(output))
    listed = re.findall(r"^failures:\n((?:    .+\n)+)\ntest result: ", output, re.M)
    failed = {line.strip() for lines in listed for line in lines.splitlines()}
    # What a failing test printed comes after this heading, and may look like a result.
    lines = output.partition("\nfailures:\n")[0]
    finished = "\ntest result: " in output
    tests = []
    overflowed = re.findall(r"^thread '(.+)' .*has overflowed its stack", output, re.M)
    for title, said in {**dict(_TEST.findall(lines)), **dict.fromkeys(overflowed, "FAILED")}.items():
        passed = title not in failed and not said.startswith("FAILED") and (finished or said.startswith("ok"))
        outcome = SKIPPED if said.startswith("ignored") else PASSED if passed else FAILED
        source, _, item = re.sub(r" ?\(line \d+\)", "", title).partition(" -")
        path, name = (
            (source, f"{prefix}doc -{item}") if not file else (module_file(file, title, sources), prefix + title)
        )
        tests.append(NamedResult(path, name, outcome, messages.get(title, "")))
    if not (finished or overflowed) and re.search(r"^running \d+ tests?$", output, re.M):
        tests.append(NamedResult(file, "", BROKEN, f"The test program ended before its last test.\n{output[-1500:]}"))
    return tests


def module_file(top: str, title: str, sources: list[str]) -> str:
    """The file of the test's module, as a path in its crate. cargo names only the file at the top of the program."""
    modules = title.split("::")[:-1]
    stems = (str(PurePosixPath(top).parent.joinpath(*modules[:end])) for end in range(len(modules), 0, -1))
    paths = (stem + ending for stem in stems for ending in (".rs", "/mod.rs"))
    return next((path for path in paths if any(source.endswith(f"/{path}") for source in sources)), top)
