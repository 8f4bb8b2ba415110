"""Narrows the project's test command to a few of its tests."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex
from pathlib import Path

from beeteam.proof.calls import Call, calls
from beeteam.proof.results import NamedResult
from beeteam.proof.runners import RUNNERS, Runner

SUFFIXES = tuple(suffix for runner in RUNNERS for suffix in runner.suffixes)


def only(command: str, tests: list[NamedResult], cwd: Path) -> str:
    """A command that runs these tests with the options of `command`, or "" if there is no sure way to write one."""
    lines, left = [], [test for test in tests if test.file]
    if len(left) < len(tests):
        return ""
    for call in sorted(calls(command, cwd), key=lambda call: -len(call.folder.parts)):
        # A line of a Makefile or a script may need variables that only the rest of that file sets.
        if not (runner := call.runner) or call.through in ("make", "script") or "$" in "".join(call.words):
            continue
        paths = {test: os.path.relpath(cwd.absolute() / test.file, call.folder) for test in left}
        own = [test for test in left if _is_run_by(runner, test) and not paths[test].startswith("..")]
        left = [test for test in left if test not in own]
        if own:
            lines.append(_line(call, runner, [dataclasses.replace(test, file=paths[test]) for test in own], cwd))
    return "" if left else " && ".join(lines)


def _is_run_by(runner: Runner, test: NamedResult) -> bool:
    return test.runner == runner.name if test.runner else test.file.endswith(runner.suffixes)


def _line(call: Call, runner: Runner, tests: list[NamedResult], cwd: Path) -> str:
    given = shlex.split(runner.call.split(call.program, maxsplit=1)[-1])
    words = call.words[: len(call.words) - len(given)]
    for word in given[: given.index("--") if "--" in given else None]:
        is_path = re.search(r"\*|::|\.\.\.$", word) or os.path.exists(call.folder / word)
        if word.startswith("-") or not is_path or re.fullmatch(runner.takes_path, words[-1]):
            words.append(word)
    quoted = (re.sub(r"^'(\w+=)", r"\1'", shlex.quote(word)) for word in [*words, *runner.select(tests)])
    line = " ".join(quoted)
    if call.through == "package":
        line = f"npm exec --no -c {shlex.quote(line)}"
    folder = os.path.relpath(call.folder, cwd.absolute())
    return line if folder == "." else f"(cd {shlex.quote(folder)} && {line})"
