"""Runs one of the project's commands, within limits of time and memory."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from beeteam.proof.runners.failures import failing_tests, plain

_KEPT = 4000
_CHUNK = 65536
_MOST_FAILING = 10_000


@dataclass(frozen=True)
class Ran:
    command: str
    code: int | None  # None: it timed out
    output: str
    failing: list[str]
    seconds: float


def run(command: str, cwd: Path, timeout: int) -> Ran:
    started = time.monotonic()
    output = ""
    failing: set[str] = set()
    # Python trusts a .pyc of the same size and second as its source, which would hide a quick edit.
    with tempfile.TemporaryDirectory(prefix="bee-pyc-") as cache:
        settings = {"CI": "1", "NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONPYCACHEPREFIX": cache}
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=cwd,
                env={**os.environ, **settings},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Ran(command, 127, plain(str(error)), [], time.monotonic() - started)
        with process:
            try:
                for lines in _whole_lines(_chunks(process, started + timeout)):
                    # With the text before it, since some runners spread a name over several lines.
                    text = output + plain(lines.decode("utf-8", "replace"))
                    if len(failing) < _MOST_FAILING:
                        failing.update(failing_tests(text if len(output) < _KEPT else text.partition("\n")[2]))
                    output = text[-_KEPT:]
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(0, started + timeout - time.monotonic()))
                code = process.returncode
            finally:
                _kill_group(process.pid)
    return Ran(command, code, output, sorted(failing), time.monotonic() - started)


def _chunks(process: subprocess.Popen[bytes], deadline: float) -> Iterator[bytes]:
    assert process.stdout is not None
    while time.monotonic() < deadline:
        ended = process.poll() is not None
        if ended:
            _kill_group(process.pid)  # a child left behind would hold the pipe open
        if select.select([process.stdout], [], [], 0.05)[0]:
            if not (chunk := os.read(process.stdout.fileno(), _CHUNK)):
                return
            yield chunk
        elif ended:
            return


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        if len(pending) >= 16 * _CHUNK:
            end = pending.rfind(b"\n") + 1 or len(pending)
            yield bytes(pending[:end])
            del pending[:end]
    yield bytes(pending)


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
