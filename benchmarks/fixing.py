"""Whether the engine's own time for /team:fix is linear in the number of bugs.

The run is driven by hand in this process, and its workers are scripted. The time is processor time, with that of git,
and without that of the checks and the suite.
"""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from desk import Desk
from lab import bills

from beeteam.proof import commands
from beeteam.repo import github
from benchmarks.timing import Row

FEW, MANY = 2, 20


def _processor_seconds() -> float:
    return sum(os.times()[:4])


class _Tests:
    """Runs the project's commands as the engine does, and adds up their time."""

    def __init__(self) -> None:
        self.seconds, self._run = 0.0, commands.run

    def __call__(self, *arguments: Any, **options: Any) -> commands.Ran:
        before = _processor_seconds()
        ran = self._run(*arguments, **options)
        self.seconds += _processor_seconds() - before
        return ran


def _work(step: str, copy: Path) -> dict[str, Any]:
    """A solver mends its bug's file and writes a check. A challenger finds nothing."""
    kind, bug = step.split(".")
    if kind == "challenge":
        return {"status": "done", "summary": "It holds.", "tried": ["the other files"], "findings": []}
    (copy / f"part{bug}.txt").write_text("right\n")
    (copy / f"tests/test_{bug}.sh").write_text(f"cat part{bug}.txt; grep -q right part{bug}.txt\n")
    check = {"command": f"sh tests/test_{bug}.sh", "files": [f"tests/test_{bug}.sh"], "expect": "wrong"}
    return {"status": "done", "summary": "Mended.", "root_cause": "The word was wrong.", "check": check}


def _fix(desk: Desk, bugs: range) -> None:
    desk.start(" ".join(f"#{bug}" for bug in bugs), "--allow-prefix", "sh", "--accept-cost", recipe="fix")
    while starts := [one for one in json.loads(desk.cli("next", "--json").out)["effects"] if "brief" in one]:
        for start in starts:
            submitted = desk.submit(start["step"], _work(start["step"], Path(start["cwd"])))
            assert submitted.code == 0, submitted.err


def _seconds_for_each(count: int) -> float:
    bugs, tests, here = range(1, count + 1), _Tests(), Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        project = bills.copy_to(Path(folder).resolve() / "project")
        desk = Desk(project.parent)
        (project / ".bee/config.json").write_text(json.dumps({"agent_teams": {"gates": {"tests": "sh -c true"}}}))
        for bug in bugs:
            (project / f"part{bug}.txt").write_text("wrong\n")
        with (
            mock.patch.dict(os.environ, HOME=str(desk.home), CLAUDE_PLUGIN_DATA=str(desk.data)),
            mock.patch.object(github, "read_issue", lambda _, bug: github.Issue(bug, f"Part {bug} is wrong", "")),
            mock.patch.object(commands, "run", tests),
        ):
            os.chdir(project)
            try:
                before = _processor_seconds()
                _fix(desk, bugs)
                seconds = _processor_seconds() - before - tests.seconds
                table = json.loads(desk.cli("report", "--format", "json").out)["proof"]["bugs"]
            finally:
                os.chdir(here)
    assert [bug["state"] for bug in table] == ["proved"] * count, table
    return seconds / count


def rows() -> Iterator[Row]:
    _seconds_for_each(FEW)  # This one pays for the imports.
    few, many = _seconds_for_each(FEW), _seconds_for_each(MANY)
    yield f"/team:fix, {FEW} bugs: engine's time for each (ms)", round(few * 1000), None
    yield f"/team:fix, {MANY} bugs: engine's time for each (ms)", round(many * 1000), None
    yield f"  against {FEW} bugs (times that)", many / few, 1.5
