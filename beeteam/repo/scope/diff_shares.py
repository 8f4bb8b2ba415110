"""Splits a change that is too big for one reader, keeping related files together."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from beeteam.repo.scope import hunks

_ONE_READER = 120 * 1024  # bytes of diff
_LONGEST_PATCH = 2 * _ONE_READER
_LINE_BYTES = 40  # A short line takes a reader about as long as a usual one.
_MAX_SHARES = 12
_TEST_NAME = re.compile(r"test_(.+)|(.+?)(?:_test|_spec|Tests?)|(.+?)\.(?:test|spec)")
Piece = tuple[str, str]  # a path, and its patch or a part of that


def split_change(patches: Mapping[str, str]) -> list[dict[str, str]]:
    """The patches of each share, by path. No shares if one reader can take it all."""
    total = _weight(list(patches.items()))
    if total <= _ONE_READER:
        return []
    folders = _related(patches)
    room = total / min(math.ceil(total / _ONE_READER), _MAX_SHARES) * 1.1
    while len(shares := _pack(folders, room)) > _MAX_SHARES:
        room *= 1.1
    return shares if len(shares) > 1 else []


def _weight(pieces: list[Piece]) -> int:
    return sum(max(len(patch), _LINE_BYTES * patch.count("\n")) for _, patch in pieces)


def _related(patches: Mapping[str, str]) -> list[list[list[Piece]]]:
    """For each folder, its families: files of one name, such as a source file, its header and its tests."""
    stems = {path: PurePosixPath(path).stem for path in patches}
    tested = {path: "".join(m.groups("")) for path, stem in stems.items() if (m := _TEST_NAME.fullmatch(stem))}
    homes: dict[tuple[str, str], list[PurePosixPath]] = {}
    for path in patches.keys() - tested.keys():
        homes.setdefault((stems[path], _language(path)), []).append(PurePosixPath(path).parent)
    folders: dict[PurePosixPath, dict[tuple[str, int], list[Piece]]] = {}
    for path in sorted(patches):
        stem, folder = tested.get(path, stems[path]), PurePosixPath(path).parent
        if path in tested and (sources := homes.get((stem, _language(path)))):
            folder = max(sorted(sources), key=lambda home: len(set(home.parts) & set(path.split("/"))))
        weight = _weight([(path, patches[path])])
        parts = (
            hunks.cut(patches[path], math.ceil(weight / _ONE_READER)) if weight > _LONGEST_PATCH else [patches[path]]
        )
        for number, part in enumerate(parts):
            folders.setdefault(folder, {}).setdefault((stem, number), []).append((path, part))
    return [[families[key] for key in sorted(families)] for _, families in sorted(folders.items())]


def _language(path: str) -> str:
    """Enough to keep test_options.py from options.md, and to let a.test.ts go with a.tsx."""
    return PurePosixPath(path).suffix.removesuffix("x")


def _pack(folders: list[list[list[Piece]]], room: float) -> list[dict[str, str]]:
    """Fills one share after another. A folder is divided only if no share could hold it, and so is a family."""
    groups: list[list[Piece]] = []
    for families in folders:
        whole = [piece for family in families for piece in family]
        for group in [whole] if _weight(whole) <= room else families:
            groups += [group] if _weight(group) <= max(room, _LONGEST_PATCH) else [[piece] for piece in group]
    shares: list[dict[str, str]] = []
    load = room
    for group in groups:
        if load + _weight(group) > room:
            shares.append({})
            load = 0
        load += _weight(group)
        for path, patch in group:
            shares[-1][path] = shares[-1].get(path, "") + patch
    return shares
