"""nox. The runners that it starts name their own tests, and this adds what its sessions did beside that."""

from __future__ import annotations

import ast
import re

from beeteam.proof.results import FAILED, NamedResult
from beeteam.proof.runners import tox
from beeteam.proof.runners.reporting import Reporting

_FAILED_COMMAND = re.compile(r"^nox > Command (.+) failed with exit code(?s:.*?)^nox > Session ([\w.-]+)", re.M)


class Nox:
    name = "nox"
    call = re.compile(r"(?:^|-m )nox(?=\s|$)")
    takes_path = ".*"
    suffixes: tuple[str, ...] = ()

    def read(self, reporting: Reporting) -> list[NamedResult]:
        if not reporting.starts():
            return []
        others = []
        for failed in _FAILED_COMMAND.finditer(reporting.output):
            command = failed[1]
            session = failed[2].rstrip(".")
            if not tox.RUNS_TESTS.search(command):
                message = reporting.output[: failed.end()][-2000:]
                others.append(NamedResult("", f"{session}: {command}", FAILED, message))
            later = _commands_after(command, session, reporting)
            if later:
                reporting.never_ran = later[0]
        return others

    def select(self, tests: list[NamedResult]) -> list[str]:
        """Its commands have no files, so none is ever asked for."""
        return []


def _commands_after(command: str, session: str, reporting: Reporting) -> list[str]:
    """Returns the commands that the session's function has after this one, at whose failure it ended."""
    try:
        noxfile = ast.parse((reporting.root / "noxfile.py").read_bytes())
    except (OSError, SyntaxError):
        return []
    name = re.sub(r"-(?:pypy)?\d.*", "", session).replace("-", "_")
    functions = [node for node in noxfile.body if isinstance(node, ast.FunctionDef) and node.name == name]
    calls = [node for function in functions for node in ast.walk(function) if isinstance(node, ast.Call)]
    runs = [_literal_words(call) for call in sorted(calls, key=lambda call: call.lineno) if _is_run(call)]
    for index, words in enumerate(runs):
        if all(word in command for word in words):
            return [" ".join(later) or "the rest of the session" for later in runs[index + 1 :]]
    return []


def _is_run(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and call.func.attr == "run"


def _literal_words(call: ast.Call) -> list[str]:
    return [str(argument.value) for argument in call.args if isinstance(argument, ast.Constant)]
