"""Lays out a run's steps from top to bottom, in pixels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from beeteam.report.model import StepLine

BOX_WIDTH = 120
BOX_HEIGHT = 46
_GAP = 8
_ROW = BOX_HEIGHT + 34
_ABREAST = 3  # as many as a phone can show


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    boxes: list[tuple[StepLine, int, int]]  # with the middle of the top side
    edges: list[str]  # SVG paths


def parents(steps: Sequence[StepLine]) -> dict[str, list[str]]:
    """Returns for each step the ancestors that no other of its ancestors waits for."""
    ancestors = {step.id: set(step.after) for step in steps}
    implied = {step.id: {far for near in step.after for far in ancestors[near]} for step in steps}
    return {step.id: [name for name in step.after if name not in implied[step.id]] for step in steps}


def lay_out(steps: Sequence[StepLine]) -> Graph:
    """Places each step below those that it waits for, and joins it to them."""
    direct = parents(steps)
    depth = _depths(steps, direct)
    links = [(parent, name) for name in direct for parent in direct[name]]

    # Each row holds its steps, and a lane for each step whose edges pass through, so that none runs behind a box.
    rows: dict[int, dict[str, int]] = defaultdict(dict)
    for step in steps:
        rows[depth[step.id]][step.id] = BOX_WIDTH + _GAP
    for parent, name in links:
        for row in range(depth[parent] + 1, depth[name]):
            rows[row][parent] = 2 * _GAP
    width = max((sum(slots.values()) for slots in rows.values()), default=0)
    middle = _middles(rows, width)

    edges = []
    for parent, name in links:
        stops = [middle[row, parent] for row in range(depth[parent], depth[name])]
        stops.append(middle[depth[name], name])
        edges.append(_path(stops, depth[parent]))
    boxes = [(step, middle[depth[step.id], step.id], depth[step.id] * _ROW) for step in steps]
    return Graph(width, (len(rows) - 1) * _ROW + BOX_HEIGHT, boxes, edges)


def _depths(steps: Sequence[StepLine], direct: dict[str, list[str]]) -> dict[str, int]:
    """Returns each step's row: the first below its parents that has room."""
    depth: dict[str, int] = {}
    for step in sorted(steps, key=lambda step: len(step.after)):
        row = 1 + max((depth[name] for name in direct[step.id]), default=-1)
        while list(depth.values()).count(row) == _ABREAST:
            row += 1
        depth[step.id] = row
    return depth


def _middles(rows: dict[int, dict[str, int]], width: int) -> dict[tuple[int, str], int]:
    """Centres each row, and returns the middle of each slot by its row and its step."""
    middle = {}
    for row, slots in rows.items():
        left = (width - sum(slots.values())) // 2
        for name, room in slots.items():
            middle[row, name] = left + room // 2
            left += room
    return middle


def _path(stops: list[int], first_row: int) -> str:
    path = f"M{stops[0]} {first_row * _ROW + BOX_HEIGHT}"
    for row, (start, end) in enumerate(zip(stops, stops[1:]), first_row):
        top = row * _ROW + BOX_HEIGHT
        bottom = (row + 1) * _ROW
        bend = (top + bottom) // 2
        path += f"V{top}C{start} {bend} {end} {bend} {end} {bottom}"
    return path
