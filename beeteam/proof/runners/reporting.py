"""Makes the runners that a command starts report each test, however deep in scripts they are.

The files in reporters/ are copied to a scratch folder, and the environment points Python, Node and PATH at them.
They write beside themselves: `<runner>.jsonl` has a line for each test, and `starts` one for each runner's start.
A runner that starts takes all this out of its environment again, so its tests see what they would see without us.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.proof.results import FAILED, UNFINISHED, NamedResult

_REPORTERS = Path(__file__).with_name("reporters")
_WRAPPED = ("node", "go", "cargo", "mvn", "mvnw", "gradle", "gradlew", "ctest")
_BY_FULL_PATH = re.compile(rf"(^\(?|&& |\|\| |; )((?:\w+=\S* +)*)([\w./~$-]*/({'|'.join(_WRAPPED)}))(?= )")


@dataclass
class Reporting:
    """What one run of a command has left for the runners to read, and what they have found beside its tests."""

    command: str
    folder: Path
    root: Path
    env: dict[str, str]
    output: str = ""
    unnamed_passes: int = 0
    unreported_starts: int = 0
    never_ran: str = ""  # the tests that a failure kept a runner from running
    pytest_xml: list[bytes] = field(default_factory=list)
    reports: list[Path] = field(default_factory=list)  # the XML files that the run wrote in the project
    older_reports: list[Path] = field(default_factory=list)  # those that were there before it

    @contextmanager
    def installed(self, *, only_builds: bool = False) -> Iterator[None]:
        """Puts the reporters in place, and points `env` at them.

        With `only_builds`, Maven and Gradle are made to run every test, and other runners are left as they are.
        """
        shutil.copytree(_REPORTERS, self.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        (self.folder / "bin").mkdir()
        (self.folder / "wrapper.sh").chmod(0o755)
        (self.folder / "interpreter").symlink_to(os.path.realpath(sys.executable))
        for program in _WRAPPED:
            (self.folder / program).symlink_to("wrapper.sh")
            is_wanted = not only_builds or program in ("mvn", "gradle")
            if is_wanted and shutil.which(program, path=self.env.get("PATH")):
                (self.folder / "bin" / program).symlink_to("../wrapper.sh")
        self.env["BEE_TEAM_REPORTERS"] = str(self.folder)
        self._put_first("PATH", str(self.folder / "bin"), os.pathsep)
        if (self.root / "gradlew").exists():  # A script's own ./gradlew passes the wrapper by.
            self._put_first("GRADLE_OPTS", "-Dorg.gradle.continue=true", " ")
        if only_builds:
            yield
            return
        self._put_first("PYTHONPATH", str(self.folder / "python"), os.pathsep)
        self._put_first("NODE_OPTIONS", f'--require "{self.folder}/preload.cjs"', " ")
        with self._pytest_pipe():
            yield

    def routed(self, *, only_builds: bool = False) -> str:
        """Returns the command, with the reporters put back where its own words would pass them by."""
        folder = shlex.quote(str(self.folder))

        def wrapped(call: re.Match[str]) -> str:
            if only_builds and not call[4].startswith(("mvn", "gradle")):
                return call[0]
            return f"{call[1]}{call[2]}BEE_TEAM_PROGRAM={call[3]} {folder}/{call[4]}"

        command = _BY_FULL_PATH.sub(wrapped, self.command)
        if only_builds:
            return command
        return re.sub(r"(?<![\w'\"$-])PYTHONPATH=(?=\S)", lambda _: f"PYTHONPATH={folder}/python:", command)

    def records(self, runner: str) -> list[NamedResult]:
        """Returns what the runner's reporter wrote. A later line with the same `id` replaces an earlier one."""
        latest: dict[object, dict[str, str]] = {}
        for number, record in enumerate(self.objects(f"{runner}.jsonl")):
            latest[record.get("id", number)] = record
        tests = []
        for record in latest.values():
            if record["outcome"] == "started":
                tests.append(NamedResult(record["file"], record["title"], FAILED, UNFINISHED))
                self.never_ran = f"the tests after {record['title']}"
            elif record["outcome"] != "withdrawn":
                message = record.get("message") or ""
                tests.append(NamedResult(record["file"], record["title"], record["outcome"], message))
        return tests

    def objects(self, name: str) -> Iterator[dict[str, str]]:
        """Yields the JSON lines in one of the reporters' files."""
        for line in self._lines(name):
            with suppress(ValueError):  # A runner that is killed may leave half a line.
                yield json.loads(line)

    def starts(self, runner: str = "") -> int:
        """Returns how often that runner has started, or any runner if none is named."""
        names = self._lines("starts")
        return names.count(runner) if runner else len(names)

    def took_part(self) -> bool:
        """Returns whether any process of the command loaded a reporter."""
        return bool(self.starts()) or (self.folder / "loaded").exists()

    def shows_in(self, text: str) -> bool:
        """Returns whether the text speaks of a reporter, as the traceback of one that has crashed does."""
        return bool(re.search(rf"{re.escape(self.folder.name)}(?!/junit-)|<bee-team reporter>", text))

    def _lines(self, name: str) -> list[str]:
        path = self.folder / name
        if not path.exists():
            return []
        return path.read_text("utf-8", "replace").split("\n")[:-1]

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
            self.env["PYTEST_CURRENT_TEST"] = "outer"
            pipe = self.folder / "junit-outer"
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
