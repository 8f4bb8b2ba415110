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
    return list(_expand(command, cwd.absolute(), "", _DEEPEST))


def never_reached(command: str, cwd: Path, starts: int) -> str:
    """What follows the last runner that started, given that it failed. `starts` is how many runners did start."""
    found = calls(command, cwd)
    runners = [index for index, call in enumerate(found) if call.runner]
    if not runners:  # tape, for one, is started as `node test.js`.
        runners = [index for index, call in enumerate(found) if starts and "test" in call.program]
    if not runners or starts > len(runners):
        return ""
    return next((shlex.join(call.words) for call in found[runners[max(starts, 1) - 1] + 1 :]), "")


def _expand(line: str, cwd: Path, through: str, depth: int) -> Iterator[Call]:
    for call in shell.calls(line, str(cwd)):
        if not call.words or call.words[0] in _CHECKS_NOTHING or call.command.piped or call.command.substituted:
            continue
        if call.words[0] in ("sh", "bash") and "-c" in call.words:  # The lexer gives what is inside as well.
            continue
        folder = Path(os.path.normpath(call.cwd))
        kind, scripts = _inside(call, folder) if depth else ("", [])
        for script in scripts:
            yield from _expand(script, folder, kind if through in ("", "package") else through, depth - 1)
        if not scripts:
            yield Call(folder, call.command.words, shlex.join(call.words), through)


def _inside(call: shell.Call, folder: Path) -> tuple[str, list[str]]:
    """The kind of script that the call runs, and its shell lines."""
    for wanted in filter(None, (_PACKAGE_SCRIPT.fullmatch(shlex.join(words)) for words in call.readings)):
        name, scripts = "test" if wanted[1] == "t" else wanted[1], manifests.package_scripts(folder)
        parts = {f"pre{name}": "", name: wanted[2], f"post{name}": ""}
        return "package", [scripts[part] + more for part, more in parts.items() if part in scripts]
    if call.words[0] == "make":
        dry = commands.run(f"{shlex.join(call.words)} --dry-run --no-print-directory", folder, 10, keep=100_000)
        recipe = dry.output.replace("\\\n", " ").splitlines() if dry.code == 0 else []
        return "make", [step for step in recipe if not re.match(r"(\S*/)?make\b", step)]
    written = (word for words in call.readings for word in words[: 1 + (words[0] in ("sh", "bash"))])
    script = next((folder / word for word in written if word.endswith(".sh") and os.path.isfile(folder / word)), None)
    return "script", [script.read_text("utf-8", "replace")] if script else []
