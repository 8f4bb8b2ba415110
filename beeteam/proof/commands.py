"""Runs one of the project's commands, within limits of time and memory."""

from __future__ import annotations

import codecs
import os
import re
import select
import subprocess
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from beeteam.proof import bytecode, echoes, pipes
from beeteam.text import printable
from beeteam.variables import inherited

KEPT = 4000
NOT_STARTED = (126, 127)  # the shell's codes for a program that is missing or cannot be run
_CHUNK = 65536
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Reads the command's process id, then waits for its input to close, which the system does even if we get SIGKILL.
# It then ends the command's group and session, and those of their descendants that have left both.
_WATCHDOG = """
read leader || exit
read _
family=$(ps -A -o pid= -o ppid= -o pgid= | awk -v leader="$leader" '
    { parent[$1] = $2; if ($3 == leader) found[$1] = 1 }
    END {
        do { more = 0; for (pid in parent) if (!(pid in found) && (parent[pid] in found)) more = found[pid] = 1 }
        while (more)
        for (pid in found) print pid
    }')
kill -s KILL -- "-$leader" $family
pkill -KILL -s "$leader"
"""
# The command's shell gives the watchdog its own id first, since we may be killed as soon as it has started.
_WATCHED = 'echo $$ >&0 && exec "$@" </dev/null'


@dataclass(frozen=True)
class Ran:
    command: str
    code: int | None  # None: it timed out
    output: str  # its end
    seconds: float
    found: bool = False  # whether `look_for` was anywhere in the output, outside source that a traceback echoes


def run(
    command: str,
    cwd: Path,
    timeout: float,
    *,
    env: Mapping[str, str] | None = None,
    look_for: str = "",
    keep: int = KEPT,
) -> Ran:
    """Runs the command, with `env` added to this process's variables, and keeps its last `keep` characters."""
    started = time.monotonic()
    variables = {**inherited(), "CI": "1", "NO_COLOR": "1", **(env or {})}
    variables.update(bytecode.prepare(cwd, variables))
    output = _Output(keep, plain(look_for))
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        bufsize=0,
    ) as watchdog:
        assert watchdog.stdin is not None
        try:
            process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, "sh", *pipes.arguments(command)],
                cwd=cwd,
                env=variables,
                stdin=watchdog.stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Ran(command, 127, plain(str(error)), time.monotonic() - started)
        with process, watchdog.stdin:
            deadline = time.monotonic() + timeout
            for text in _whole_lines(_chunks(process, watchdog, deadline)):
                output.add(plain(text))
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            code = process.returncode
    return Ran(command, code, output.end(), time.monotonic() - started, output.found())


def plain(output: str) -> str:
    """Returns the output without colours and control characters."""
    return printable(_ESCAPE.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))


class _Output:
    """Keeps the end of a stream of text, and searches all of it."""

    def __init__(self, keep: int, wanted: str) -> None:
        self._found = False
        self._keep = keep
        self._wanted = wanted
        self._parts: deque[str] = deque()
        self._size = 0
        self._unsearched = ""

    def add(self, text: str) -> None:
        if self._wanted and not self._found:
            self._search(text)
        self._parts.append(text)
        self._size += len(text)
        while self._size - len(self._parts[0]) >= self._keep:
            self._size -= len(self._parts.popleft())

    def end(self) -> str:
        return "".join(self._parts)[-self._keep :]

    def found(self) -> bool:
        return self._found or echoes.stands_in(self._unsearched, self._wanted)

    def _search(self, text: str) -> None:
        """Leaves the last lines for the next search, since only what follows them may show that they are source."""
        searched = self._unsearched + text
        if self._wanted in searched:
            searched = echoes.without_echoed_source(searched)
        self._found = self._wanted in searched[:-_CHUNK]
        self._unsearched = searched[-_CHUNK - len(self._wanted) :]


def _chunks(process: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes], deadline: float) -> Iterator[bytes]:
    assert process.stdout is not None
    while time.monotonic() < deadline:
        ended = process.poll() is not None
        if ended and watchdog.returncode is None:
            watchdog.communicate()  # A child left behind would hold the pipe open.
        if select.select([process.stdout], [], [], 0.05)[0]:
            chunk = os.read(process.stdout.fileno(), _CHUNK)
            if not chunk:
                return
            yield chunk
        elif ended:
            return


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[str]:
    """Cuts only between lines, unless one is very long, so that no colour code is cut in two."""
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        if len(pending) >= 16 * _CHUNK:
            end = pending.rfind(b"\n") + 1
            if not end:
                end = len(pending)
            yield decode(bytes(pending[:end]))
            del pending[:end]
    yield decode(bytes(pending), True)
