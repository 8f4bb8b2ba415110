"""Lists the programs that a command calls, looking through package scripts, make and shell scripts."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from beeteam import shell
from beeteam.proof import commands, manifests
from beeteam.proof.runners import RUNNERS, Runner

_PACKAGE_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run(?:-script)?)?(?: -\S+)* ([\w:.-]+)(?: --)?(.*)")
_CHECKS_NOTHING = {"cd", "echo", "printf", "true", ":", "exit", "rm", "tee", "set", "export", "}", "fi", "done", "esac"}
_ASSIGNMENT = re.compile(r"\w+=")
_DEEPEST = 4


@dataclass(frozen=True)
class Call:
    folder: Path
    words: list[str]  # as written
    program: str  # the same as one line, without wrappers such as `uv run`
    through: str  # "package", "make" or "script", where the command does not hold the call itself

    @property
    def runner(self) -> Runner | None:
        return next((runner for runner in RUNNERS if runner.call.search(self.program)), None)


def calls(command: str, cwd: Path) -> list[Call]:
    """Returns the programs that the command calls, in order."""
    return list(_expand(command, cwd.absolute(), "", _DEEPEST))


def never_reached(command: str, cwd: Path, starts: int) -> str:
    """Returns the command that a failing runner kept from running: `b` in `pytest && b`. Returns "" if there is none.

    `starts` is how many runners did start.
    """
    all_calls = calls(command, cwd)
    runners = [index for index, call in enumerate(all_calls) if call.runner]
    if not runners and starts:  # tape, for one, is started as `node test.js`.
        runners = [index for index, call in enumerate(all_calls) if "test" in call.program]
    if not runners or starts > len(runners):
        return ""
    last_started = runners[max(starts, 1) - 1]
    later = all_calls[last_started + 1 :]
    if not later:
        return ""
    return shlex.join(later[0].words)


def _expand(line: str, cwd: Path, through: str, depth: int) -> Iterator[Call]:
    for call in shell.calls(line, str(cwd)):
        if not call.words or call.words[0] in _CHECKS_NOTHING or call.command.piped or call.command.substituted:
            continue
        if all(map(_ASSIGNMENT.match, call.words)):
            continue
        if call.words[0] in ("sh", "bash") and "-c" in call.words:  # The lexer gives what is inside as well.
            continue
        folder = Path(os.path.normpath(call.cwd))
        kind = ""
        scripts: list[str] = []
        if depth:
            kind, scripts = _inside(call, folder)
        if through in ("make", "script"):  # All that is called below these needs what their files set.
            kind = through
        for script in scripts:
            yield from _expand(script, folder, kind, depth - 1)
        if not scripts:
            yield Call(folder, call.command.words, shlex.join(call.words), through)


def _inside(call: shell.Call, folder: Path) -> tuple[str, list[str]]:
    """Returns the kind of script that the call runs, and its shell lines."""
    for words in call.readings:
        script = _PACKAGE_SCRIPT.fullmatch(shlex.join(words))
        if script:
            return "package", _package_lines(script[1], script[2], folder)
    if call.words[0] == "make":
        return "make", _make_lines(call, folder)
    return "script", _script_lines(call, folder)


def _package_lines(name: str, arguments: str, folder: Path) -> list[str]:
    if name == "t":
        name = "test"
    scripts = manifests.package_scripts(folder)
    stages = {f"pre{name}": "", name: arguments, f"post{name}": ""}
    return [scripts[stage] + added for stage, added in stages.items() if stage in scripts]


def _make_lines(call: shell.Call, folder: Path) -> list[str]:
    dry = commands.run(f"{shlex.join(call.words)} --dry-run --no-print-directory", folder, 10, keep=100_000)
    if dry.code != 0:
        return []
    lines = dry.output.replace("\\\n", " ").splitlines()
    return [line for line in lines if not re.match(r"(\S*/)?make\b", line)]


def _script_lines(call: shell.Call, folder: Path) -> list[str]:
    for words in call.readings:
        candidates = words[:2] if words[0] in ("sh", "bash") else words[:1]
        for word in candidates:
            if word.endswith(".sh") and os.path.isfile(folder / word):
                return [(folder / word).read_text("utf-8", "replace")]
    return []
