"""Keeps the whole output of a command, as is needed for a sweep."""

from __future__ import annotations

import dataclasses
import shlex
from pathlib import Path

from beeteam.proof.orders import Order
from beeteam.proof.sweep.lines import MAX_BYTES

# `tee` holds nothing back, and `head` ends a command that prints without end. The exit code goes round the pipe.
_RECORDED = (
    'exit "$({{ {{ /bin/sh -c {command} 3>&-; echo $? >&3; }} | tee {file} | head -c {limit} >/dev/null; }} 3>&1)"'
)
# With these, a crash loses no line that was printed before it, and the order of a set is the same in every run.
_STEADY = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}


def recorded(order: Order, file: Path) -> Order:
    """Returns the order with its stdout going to the file, until that is past the limit. Its output is then stderr."""
    line = _RECORDED.format(command=shlex.quote(order.command), limit=MAX_BYTES + 1, file=shlex.quote(str(file)))
    return dataclasses.replace(order, command=line, env={**_STEADY, **order.env}, names_tests=False)
