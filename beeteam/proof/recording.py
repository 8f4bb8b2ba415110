"""Runs a command whose whole output is needed, as a sweep's is."""

from __future__ import annotations

import dataclasses
import shlex
from collections.abc import Mapping
from pathlib import Path

from beeteam.proof import commands
from beeteam.proof.sweep.lines import MAX_BYTES

# `tee` holds nothing back, and `head` ends a command that prints without end. The exit code goes round the pipe.
_RECORDED = (
    'exit "$({{ {{ /bin/sh -c {command} 3>&-; echo $? >&3; }} | tee {file} | head -c {limit} >/dev/null; }} 3>&1)"'
)
# With these, a crash loses no line that was printed before it, and the order of a set is the same in every run.
_STEADY = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}


def record(command: str, cwd: Path, timeout: float, env: Mapping[str, str], file: Path) -> commands.Ran:
    """Writes the command's stdout to the file, until it is past the limit. The result has the end of its stderr."""
    line = _RECORDED.format(command=shlex.quote(command), limit=MAX_BYTES + 1, file=shlex.quote(str(file)))
    return dataclasses.replace(commands.run(line, cwd, timeout, env={**_STEADY, **env}), command=command)
