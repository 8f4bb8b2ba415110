"""Finds the parts of a change that a sweep does not notice, by altering each in turn."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from beeteam.engine.referee.sweep_runs import SweepRuns
from beeteam.proof import layout
from beeteam.proof.parts import Part, parts_of
from beeteam.proof.sweep import comparing
from beeteam.proof.sweep.lines import Unusable
from beeteam.proof.sweep.spoiling import Spoiled, spoil

MAX_PARTS = 12  # Each costs runs of the sweep. Those beyond count as not noticed.


class Reach(NamedTuple):
    is_shown: bool  # for some part
    unreached: list[str]  # as path:line


def unnoticed(runs: SweepRuns, earlier: str, mended: str) -> list[str]:
    """Returns, as path:line, the parts of a mend that can be taken back with no line of the sweep changing."""
    left = []
    for number, (path, part) in enumerate(source_parts(runs, earlier, mended)):
        if part.without is None or runs.referee.snapshots.read(mended, path) is None:
            variant = runs.referee.snapshots.overlay(mended, earlier, [path])
        else:
            variant = runs.referee.with_files(mended, {path: part.without})
        if number >= MAX_PARTS or not runs.notices(variant, mended):
            left.append(f"{path}:{part.line}")
    return left


def reach(runs: SweepRuns, candidate: str) -> Reach:
    """Spoils each part of a change that has changed no line. A part that cannot be spoiled, as an import, is passed."""
    reached = 0
    unreached: list[str] = []
    for path, part in source_parts(runs, runs.base, candidate):
        text = (runs.referee.snapshots.read(candidate, path) or b"").decode("utf-8", "surrogateescape")
        ways = spoil(path, text, part.lines)
        if reached + len(unreached) < MAX_PARTS and any(_shows(runs, candidate, path, way) for way in ways):
            reached += 1
        elif ways:
            unreached.append(f"{path}:{part.line}")
    return Reach(reached > 0, unreached)


def source_parts(runs: SweepRuns, before: str, after: str) -> Iterator[tuple[str, Part]]:
    """Yields each part of the change with its file's path, but for those in tests."""
    snapshots = runs.referee.snapshots
    for path in snapshots.changed(before, after):
        if not layout.is_test(snapshots, path, before, after):
            for part in parts_of(path, snapshots.read(before, path), snapshots.read(after, path)):
                yield path, part


def _shows(runs: SweepRuns, candidate: str, path: str, way: Spoiled) -> bool:
    def variant(text: str) -> str:
        return runs.referee.with_files(candidate, {path: text.encode("utf-8", "surrogateescape")})

    with suppress(Unusable):
        if way.is_trap:
            goes_off = runs.notices(variant(way.text), candidate)
            return goes_off and not (way.disarmed and runs.notices(variant(way.disarmed), candidate))
        swapped = comparing.compare(runs.baseline, runs.on_variant(variant(way.text), candidate).lines())
        return swapped.changed > comparing.lost_lines(swapped)
    return False
