"""Runs the plugin's `beeteam` package, installing its dependencies on first use.

bin/bee-team calls `launch.py check ARGS`. If that interpreter lacks a dependency, the process is replaced by
`launch.py run ARGS` in the data folder's venv. Only the standard library may be used here.
"""

from __future__ import annotations

import fcntl
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NoReturn

SCRIPT = Path(__file__).resolve()
ROOT = SCRIPT.parent.parent


def read_requirements() -> list[str]:
    """The `dependencies` of pyproject.toml, read by pattern because Python 3.9 has no tomllib."""
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    array = text.partition("\ndependencies = [")[2].partition("\n]")[0]
    return re.findall(r'^\s*"([^"]+)"', array, re.MULTILINE)


def release(version: str) -> list[int]:
    """The leading numbers of a version, without trailing zeros so that 3 equals 3.0."""
    numbers = re.split(r"[^\d.]", version)[0].strip(".")
    return [int(number) for number in re.sub(r"(\.0+)+$", "", numbers).split(".") if number]


def is_met(requirement: str) -> bool:
    """Whether this interpreter has `name>=version`. Any richer requirement is left to the installer."""
    plain = re.fullmatch(r"([\w.-]+)(?:\s*>=\s*([\d.]+))?", requirement)
    if not plain:
        return False
    try:
        return release(metadata.version(plain[1]) or "") >= release(plain[2] or "")
    except metadata.PackageNotFoundError:
        return False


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
        # A system upgrade can point the venv at another Python, which would not see its packages.
        return os.fsencode("\n".join([os.path.realpath(self.python), *self.requirements, ""]))

    def is_ready(self) -> bool:
        return self.python.exists() and self.receipt.exists() and self.receipt.read_bytes() == self.expected_receipt()

    def ensure(self) -> None:
        if self.is_ready():
            return
        self.data.mkdir(parents=True, exist_ok=True)
        with (self.data / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.is_ready():
                self.install(lock.fileno())

    def install(self, lock: int) -> None:
        print(f"bee-team: installing its Python dependencies into {self.folder}", file=sys.stderr, flush=True)
        self.receipt.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        with self.log.open("wb") as log:
            for command in self.install_commands():
                # The installer inherits the lock, since it may outlive a killed launcher. It runs in the data
                # folder, so that the settings of the user's project cannot choose the package index.
                subprocess.run(
                    command,
                    cwd=self.data,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock],
                    check=True,
                )
        self.receipt.write_bytes(self.expected_receipt())

    def install_commands(self) -> list[list[str]]:
        if uv := shutil.which("uv"):
            return [
                [uv, "venv", "--python", sys.executable, str(self.folder)],
                [uv, "pip", "install", "--python", str(self.python), *self.requirements],
            ]
        return [
            [sys.executable, "-I", "-m", "venv", str(self.folder)],
            [str(self.python), "-I", "-m", "pip", "install", "--no-input", "--no-user", *self.requirements],
        ]


def refuse(message: str, arguments: list[str]) -> NoReturn:
    if arguments[:1] == ["slash"]:
        # A slash command whose `!` line fails never reaches the lead, who is the one to tell the user.
        print("```bee-next", json.dumps({"say": message}), "```", sep="\n")
        sys.exit(0)
    sys.exit(message)


def restart_in(venv: Venv, arguments: list[str]) -> NoReturn:
    try:
        venv.ensure()
        os.execv(venv.python, [str(venv.python), "-E", "-X", "utf8", str(SCRIPT), "run", *arguments])
    except subprocess.CalledProcessError:
        refuse(
            f"bee-team could not install its Python dependencies. The reason is in {venv.log}. Check that the package "
            "index can be reached (Debian and Ubuntu also need: sudo apt-get install python3-venv), then try again.",
            arguments,
        )
    except OSError as error:
        refuse(
            f"bee-team could not set up {venv.folder}: {error}. "
            f"Make sure that {venv.data} is a folder you can write to, remove any venv in it, then try again.",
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
    stage, *arguments = sys.argv[1:]
    data = Path(os.environ["BEE_DATA"])
    # The first entry is this file's folder. An editable install of the user's project may have added the current one.
    here = os.path.realpath(os.curdir)
    sys.path[:] = [str(ROOT), *(entry for entry in sys.path[1:] if os.path.realpath(entry) != here)]
    if stage == "check":
        requirements = read_requirements()
        if not all(map(is_met, requirements)):
            restart_in(Venv(data, requirements), arguments)
    record_interpreter(data)
    sys.argv[1:] = arguments
    runpy.run_module("beeteam", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
