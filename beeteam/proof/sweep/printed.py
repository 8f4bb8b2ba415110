"""One run of a sweep, and what it means that a run crashed, hung or printed nothing."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from typing import NamedTuple

from beeteam.proof.sweep import comparing, lines
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.proof.sweep.comparing import Baseline
from beeteam.proof.sweep.lines import Key, Line, Unusable
from beeteam.text import one_line


class Printed(NamedTuple):
    output: bytes
    code: int | None = 0  # None: it hit its time limit
    errors: str = ""  # the end of its stderr
    seconds: float = 0

    def lines(self) -> Iterator[tuple[Key, Line]]:
        """Yields its lines. Raises Unusable at a limit."""
        return lines.read(io.BytesIO(self.output))

    def lines_within_limits(self, notes: list[str] | None = None) -> Iterator[tuple[Key, Line]]:
        """Yields its lines up to a limit, and then adds a note. The base kept within it, so the rest count as lost."""
        try:
            yield from self.lines()
        except Unusable as why:
            if notes is not None:
                notes.append(f"With the change, the sweep was cut off: {why}.")

    @property
    def ending(self) -> str:
        """How the run ended, with its last words."""
        if self.code is None:
            return "hit its time limit"
        last_words = one_line(self.errors.strip().rpartition("\n")[2], 300)
        if last_words:
            return f"exited with {self.code}: {last_words}"
        return f"exited with {self.code}"


def baseline_from(run: Callable[[int], Printed]) -> Baseline:
    """Returns the baseline. `run` makes the first and then the second run without the patch. Raises Unusable."""
    first = run(1)
    if first.code is None:
        raise Unusable("without the change, it hit its time limit")
    if next(first.lines(), None) is None:
        raise Unusable(f'without the change, it printed no JSON line with an "input", and {first.ending}')
    baseline = comparing.baseline_of(first.lines(), run(2).lines())
    if not baseline.stable:
        raise Unusable("its two runs without the change agree on no line")
    if first.code:
        return baseline._replace(note=f"Without the change, the sweep {first.ending}")
    return baseline


def compared(baseline: Baseline, patched: Printed) -> Behaviour:
    """Returns what the patch changes, with a note on each run that ended badly."""
    cut_off: list[str] = []
    behaviour = comparing.compare(baseline, patched.lines_within_limits(cut_off))
    behaviour.notes += cut_off
    if baseline.note:
        behaviour.notes.append(baseline.note)
    if patched.code != 0:
        behaviour.notes.append(f"With the change, the sweep {patched.ending}")
    return behaviour
