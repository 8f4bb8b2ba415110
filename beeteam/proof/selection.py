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
    """Returns a command that runs these tests with the options of `command`, or "" if there is no sure way."""
    if not all(test.file for test in tests):
        return ""
    lines = []
    left = tests
    deepest_first = sorted(calls(command, cwd), key=lambda call: -len(call.folder.parts))
    for call in deepest_first:
        runner = call.runner
        # A line of a Makefile or a script may need variables that only the rest of that file sets.
        if not runner or call.through in ("make", "script") or "$" in "".join(call.words):
            continue
        paths = {test: os.path.relpath(cwd.absolute() / test.file, call.folder) for test in left}
        taken = [test for test in left if _is_run_by(runner, test) and not paths[test].startswith("..")]
        left = [test for test in left if test not in taken]
        if taken:
            from_its_folder = [dataclasses.replace(test, file=paths[test]) for test in taken]
            lines.append(_line(call, runner, from_its_folder, cwd))
    if left:
        return ""
    return " && ".join(lines)


def _is_run_by(runner: Runner, test: NamedResult) -> bool:
    if test.runner:
        return test.runner == runner.name
    return test.file.endswith(runner.suffixes)


def _line(call: Call, runner: Runner, tests: list[NamedResult], cwd: Path) -> str:
    words = [*_without_paths(call, runner), *runner.select(tests)]
    line = " ".join(map(_quoted, words))
    if call.through == "package":
        line = f"npm exec --no -c {shlex.quote(line)}"
    folder = os.path.relpath(call.folder, cwd.absolute())
    if folder == ".":
        return line
    return f"(cd {shlex.quote(folder)} && {line})"


def _without_paths(call: Call, runner: Runner) -> list[str]:
    """Returns the call's words up to any `--`, without the paths that choose its tests."""
    arguments = shlex.split(runner.call.split(call.program, maxsplit=1)[-1])
    words = call.words[: len(call.words) - len(arguments)]
    for word in arguments:
        if word == "--":
            break
        is_path = re.search(r"\*|::|\.\.\.$", word) or os.path.exists(call.folder / word)
        if word.startswith("-") or not is_path or re.fullmatch(runner.takes_path, words[-1]):
            words.append(word)
    return words


def _quoted(word: str) -> str:
    """Quotes a word for the shell, so that `NAME=value` is still an assignment."""
    return re.sub(r"^'(\w+=)", r"\1'", shlex.quote(word))
