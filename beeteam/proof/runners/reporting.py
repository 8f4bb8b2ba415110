"""Makes the runners that a command starts report each test, however deep in scripts they are.

The files in reporters/ are copied to a scratch folder, and the environment points Python, Node, go and cargo at them.
They write beside themselves: `<runner>.jsonl` has a line for each test, and `starts` one for each runner's start.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.proof.results import FAILED, Result

_REPORTERS = Path(__file__).with_name("reporters")
_WRAPPED = ("node", "go", "cargo")
_BY_FULL_PATH = re.compile(rf"(^|&& |\|\| |; )((?:\w+=\S* +)*)([\w./~$-]*/({'|'.join(_WRAPPED)}))(?= )")
_UNFINISHED = "The runner ended in the middle of this test."


@dataclass
class Reporting:
    folder: Path
    root: Path
    env: dict[str, str]
    output: str = ""  # A runner that reads its results here leaves in their place what a person would want to read.
    unnamed_passes: int = 0
    unreported_starts: int = 0
    pytest_xml: list[bytes] = field(default_factory=list)

    @contextmanager
    def installed(self) -> Iterator[None]:
        shutil.copytree(_REPORTERS, self.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        (self.folder / "bin").mkdir()
        (self.folder / "wrapper.sh").chmod(0o755)
        for program in _WRAPPED:
            (self.folder / program).symlink_to("wrapper.sh")
            if shutil.which(program, path=self.env.get("PATH")):
                (self.folder / "bin" / program).symlink_to("../wrapper.sh")
        self.env["BEE_TEAM_REPORTERS"] = str(self.folder)
        self._put_first("PATH", str(self.folder / "bin"), os.pathsep)
        self._put_first("PYTHONPATH", str(self.folder / "python"), os.pathsep)
        self._put_first("NODE_OPTIONS", f'--require "{self.folder}/preload.cjs"', " ")
        with self._pytest_pipe():
            yield

    def routed(self, command: str) -> str:
        """The command, with the reporters put back where its own words would pass them by."""
        folder = shlex.quote(str(self.folder))
        command = re.sub(r"(?<![\w'\"$-])PYTHONPATH=(?=\S)", lambda _: f"PYTHONPATH={folder}/python:", command)
        return _BY_FULL_PATH.sub(lambda m: f"{m[1]}{m[2]}BEE_TEAM_PROGRAM={m[3]} {folder}/{m[4]}", command)

    def records(self, runner: str) -> list[Result]:
        """What the runner's reporter wrote. A later line with the same `id` replaces an earlier one."""
        found: dict[object, Result] = {}
        for number, line in enumerate(self._lines(f"{runner}.jsonl")):
            with suppress(ValueError):  # A runner that is killed may leave half a line.
                record = json.loads(line)
                outcome, message = record["outcome"], record.get("message") or ""
                if outcome == "started":
                    outcome, message = FAILED, _UNFINISHED
                found[record.get("id", number)] = Result(record["file"], record["title"], outcome, message)
        return list(found.values())

    def starts(self, runner: str = "") -> int:
        return sum(runner in ("", name) for name in self._lines("starts"))

    def _lines(self, name: str) -> list[str]:
        path = self.folder / name
        return path.read_text("utf-8", "replace").split("\n")[:-1] if path.exists() else []

    def _put_first(self, variable: str, value: str, separator: str) -> None:
        self.env[variable] = separator.join(filter(None, (value, self.env.get(variable))))

    @contextmanager
    def _pytest_pipe(self) -> Iterator[None]:
        """A script that sets PYTHONPATH hides the reporter, and pytest then writes its own JUnit report.

        That goes to a pipe, so that a second pytest does not overwrite it. A pytest that a test starts has
        PYTEST_CURRENT_TEST set, and so writes to another name.
        """
        pipe = named = self.folder / "junit-${PYTEST_CURRENT_TEST}"
        if "PYTEST_CURRENT_TEST" in self.env:  # bee-team itself was started by a test.
            self.env["PYTEST_CURRENT_TEST"], pipe = "outer", self.folder / "junit-outer"
        os.mkfifo(pipe)
        options = ["--continue-on-collection-errors", f"--junitxml={named}", "-o", "junit_family=xunit1"]
        self.env["BEE_TEAM_PYTEST_OPTIONS"] = shlex.join(options)
        self._put_first("PYTEST_ADDOPTS", shlex.join(options), " ")
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reading:
            os.set_blocking(reading.fileno(), True)
            reader = threading.Thread(target=lambda: self.pytest_xml.extend(reading.read().split(b"<?xml")[1:]))
            try:
                with pipe.open("wb"):  # While this end is open, the reader sees no end of file.
                    reader.start()
                    yield
            finally:
                reader.join()
