"""Keeps the whole output of a command, as is needed for a sweep."""

from __future__ import annotations

import dataclasses
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from beeteam.copies.places import Slot
from beeteam.proof.orders import Order
from beeteam.proof.results import SuiteRun
from beeteam.proof.sweep.lines import MAX_BYTES, without_copy
from beeteam.proof.sweep.printed import Printed

# `tee` holds nothing back, and `head` ends a command that prints without end. The exit code goes round the pipe.
_RECORDED = (
    'exit "$({{ {{ /bin/sh -c {command} 3>&-; echo $? >&3; }} | tee {file} | head -c {limit} >/dev/null; }} 3>&1)"'
)
# With these, a crash loses no line that was printed before it, and the order of a set is the same in every run.
_STEADY = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}


def record(order: Order, carry_out: Callable[[Order], SuiteRun], writable: str | None = None) -> Printed:
    """Has the order carried out in its copy, and returns all that it printed, without the copy's own paths.

    `writable` is a folder in which the command may write, if it cannot in the usual temporary one.
    """
    with tempfile.TemporaryDirectory(dir=writable) as scratch:
        file = Path(scratch, "lines")
        file.touch()
        ran = carry_out(recorded(order, file))
        output = without_copy(file.read_bytes(), _folders_of(Path(order.cwd)))
    return Printed(output, ran.code, ran.output, ran.seconds)


def recorded(order: Order, file: Path) -> Order:
    """Returns the order with its stdout going to the file, until that is past the limit. Its output is then stderr."""
    line = _RECORDED.format(command=shlex.quote(order.command), limit=MAX_BYTES + 1, file=shlex.quote(str(file)))
    return dataclasses.replace(order, command=line, env={**_STEADY, **order.env}, names_tests=False)


def _folders_of(copy: Path) -> list[str]:
    """Returns the folders that are the copy's own, and that differ from one copy to the next."""
    slot = Slot.around(copy)
    if slot:
        return [str(copy), str(slot.path)]
    return [str(copy)]
