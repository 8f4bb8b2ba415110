"""Runs the plugin's `beeteam` package, installing its dependencies on first use.

bin/bee-team calls `launch.py check ARGS`. If that interpreter lacks a dependency, the process is replaced by
`launch.py run ARGS` in the data folder's venv. Only the standard library may be used here. Every command passes
through, so modules that are slow to load are imported only where they are needed.
"""

from __future__ import annotations

import fcntl
import json
import os
import re
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

SCRIPT = Path(__file__).resolve()
ROOT = SCRIPT.parent.parent
INSTALLING = "Installing its Python dependencies. This happens once, and can take a minute."


def read_requirements() -> list[str]:
    """Returns the `dependencies` of pyproject.toml, read by pattern because Python 3.9 has no tomllib."""
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    array = text.partition("\ndependencies = [")[2].partition("\n]")[0]
    return re.findall(r'^\s*"([^"]+)"', array, re.MULTILINE)


def release(version: str) -> list[int]:
    """Returns the leading numbers of a version, without trailing zeros so that 3 equals 3.0."""
    numbers = re.split(r"[^\d.]", version)[0].strip(".")
    return [int(number) for number in re.sub(r"(\.0+)+$", "", numbers).split(".") if number]


def is_met(requirement: str) -> bool:
    """Returns whether this interpreter has `name>=version`. Any richer requirement is left to the installer."""
    from importlib import metadata

    plain = re.fullmatch(r"([\w.-]+)(?:\s*>=\s*([\d.]+))?", requirement)
    if not plain:
        return False
    try:
        return release(metadata.version(plain[1]) or "") >= release(plain[2] or "")
    except metadata.PackageNotFoundError:
        return False


class InstallFailed(Exception):
    """The reason is in the install log."""


class Venv:
    """The virtual environment in the data folder. Its receipt is written last, so a killed install has none."""

    def __init__(self, data: Path, requirements: list[str]) -> None:
        self.data = data
        self.requirements = requirements
        self.folder = data / "venv"
        self.python = self.folder / "bin" / "python"
        self.receipt = self.folder / "receipt"
        self.log = data / "install.log"

    def expected_receipt(self) -> bytes:
        """Returns the receipt of a complete install: the interpreter's real path, then the requirements."""
        # A system upgrade can point the venv at another Python, which would not see its packages.
        return os.fsencode("\n".join([os.path.realpath(self.python), *self.requirements, ""]))

    def read_receipt(self) -> bytes:
        if os.path.exists(self.python) and self.receipt.exists():
            return self.receipt.read_bytes()
        return b""

    def is_ready(self) -> bool:
        return self.read_receipt() == self.expected_receipt()

    def ensure(self) -> None:
        """Installs the dependencies unless they are there. Other launchers wait for the one that does."""
        if self.is_ready():
            return
        if sys.argv[2:] == ["module"]:  # The hooks module shows what it is ordered to, and keeps stderr for errors.
            print(json.dumps({"do": "log", "text": INSTALLING}), flush=True)
        self.data.mkdir(parents=True, exist_ok=True)
        with (self.data / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.is_ready():
                self.install(lock.fileno())

    def install(self, lock: int) -> None:
        """Tries each installer in turn. Raises InstallFailed if none succeeds."""
        import shutil

        print(f"bee-team: installing its Python dependencies into {self.folder}", file=sys.stderr, flush=True)
        # A sound venv is added to and not replaced, so a session that still runs the last version keeps its packages.
        earlier = self.read_receipt()
        sound = earlier.partition(b"\n")[0] == self.expected_receipt().partition(b"\n")[0]
        self.receipt.unlink(missing_ok=True)
        self.log.write_bytes(b"")
        for commands in self.installers(shutil.which("uv"), sound):
            if not sound:
                shutil.rmtree(self.folder, ignore_errors=True)
            if all(self.succeeds(command, lock) for command in commands):
                self.receipt.write_bytes(self.expected_receipt())
                return
        if sound:
            self.receipt.write_bytes(earlier)
        raise InstallFailed

    def installers(self, uv: str | None, exists: bool) -> Iterator[list[list[str]]]:
        """Yields the commands of each way to install: uv's, which is quicker, then pip's.

        uv ignores pip's settings, which may name the only index that can be reached.
        """
        python = str(self.python)
        if uv:
            commands = [[uv, "pip", "install", "--python", python, *self.requirements]]
            if not exists:
                commands.insert(0, [uv, "venv", "--python", sys.executable, str(self.folder)])
            yield commands
        if exists:  # A venv that uv made has no pip.
            get_pip = [python, "-I", "-m", "ensurepip"]
        else:
            get_pip = [sys.executable, "-I", "-m", "venv", str(self.folder)]
        yield [get_pip, [python, "-I", "-m", "pip", "install", "--no-input", "--no-user", *self.requirements]]

    def succeeds(self, command: list[str], lock: int) -> bool:
        """Runs one command of an installer with its output in the log, and returns whether it exited with 0."""
        import subprocess

        with self.log.open("ab") as log:
            try:
                # The installer inherits the lock, since it may outlive a killed launcher. It runs in the data
                # folder, so that the settings of the user's project cannot choose the package index.
                done = subprocess.run(
                    command, cwd=self.data, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[lock]
                )
            except OSError as error:  # Such as a uv that was built for another machine.
                log.write(os.fsencode(f"{error}\n"))
                return False
        return done.returncode == 0


def refuse(message: str, arguments: list[str]) -> NoReturn:
    """Exits with the message, in the form in which it reaches the user."""
    if arguments[:1] == ["slash"]:
        # A slash command whose `!` line fails never reaches the lead, who is the one to tell the user.
        print("```bee-next", json.dumps({"say": message}), "```", sep="\n")
        sys.exit(0)
    sys.exit(message)


def terminal_command(data: Path) -> str:
    """Returns a command that sets up this data folder from outside Claude Code."""
    import shlex

    return shlex.join([str(ROOT / "bin" / "bee-team"), "--data", str(data), "health"])


def restart_in(venv: Venv, arguments: list[str]) -> NoReturn:
    """Replaces this process with the same command in the venv, which is installed first if need be."""
    try:
        venv.ensure()
        os.execv(venv.python, [str(venv.python), "-E", "-X", "utf8", str(SCRIPT), "run", *arguments])
    except InstallFailed:
        refuse(
            f"bee-team could not install its Python dependencies. The reason is in {venv.log}. Check that the package "
            "index can be reached (Debian and Ubuntu also need: sudo apt-get install python3-venv), then try again.",
            arguments,
        )
    except OSError as error:
        refuse(
            f"bee-team could not set up {venv.folder}: {error}. "
            f"Make sure that {venv.data} is a folder you can write to, remove any venv in it, then try again. "
            f"If Claude Code's sandbox is on, run this once in a terminal: {terminal_command(venv.data)}",
            arguments,
        )


def record_interpreter(data: Path) -> None:
    """Tells the hooks which Python has the dependencies. A read-only data folder must not stop the command."""
    record = data / "python"
    line = os.fsencode(sys.executable) + b"\n"
    with suppress(OSError):
        if record.exists() and record.read_bytes() == line:
            return
        data.mkdir(parents=True, exist_ok=True)
        draft = data / f"python.{os.getpid()}"
        draft.write_bytes(line)
        draft.replace(record)


def main() -> None:
    """Runs `beeteam` in this interpreter if it has the dependencies, and else in the venv."""
    stage, *arguments = sys.argv[1:]
    data = Path(os.environ["BEE_DATA"])
    # The first entry is this file's folder. An editable install of the user's project may have added the current one.
    here = os.path.realpath(os.curdir)
    sys.path[:] = [str(ROOT), *(entry for entry in sys.path[1:] if os.path.realpath(entry) != here)]
    if stage == "check":
        venv = Venv(data, read_requirements())
        # Reading a receipt is quicker than looking for each package. A plugin made from a wheel has its own Python.
        quick = not (ROOT / "interpreter").exists() and venv.is_ready()
        if quick or not all(map(is_met, venv.requirements)):
            restart_in(venv, arguments)
    record_interpreter(data)
    sys.argv[1:] = arguments
    runpy.run_module("beeteam", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
