"""Splits a change that is too big for one reader, keeping related files together."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from beeteam.repo.scope import hunks

_ONE_READER = 120 * 1024  # bytes of diff
_LONGEST_PATCH = 2 * _ONE_READER
_LINE_BYTES = 40  # A short line takes a reader about as long as a usual one.
_MAX_SHARES = 12
_TEST_NAME = re.compile(r"test_(.+)|(.+?)(?:_test|_spec|Tests?)|(.+?)\.(?:test|spec)")
Piece = tuple[str, str]  # a path, and its patch or a part of that


def split_change(patches: Mapping[str, str]) -> list[dict[str, str]]:
    """Returns the patches of each share, by path, or no shares if one reader can take it all."""
    total = _weight(list(patches.items()))
    if total <= _ONE_READER:
        return []
    folders = _related(patches)
    readers = min(math.ceil(total / _ONE_READER), _MAX_SHARES)
    room = total / readers * 1.1
    shares = _pack(folders, room)
    while len(shares) > _MAX_SHARES:
        room *= 1.1
        shares = _pack(folders, room)
    if len(shares) == 1:
        return []
    return shares


def _weight(pieces: list[Piece]) -> int:
    return sum(max(len(patch), _LINE_BYTES * patch.count("\n")) for _, patch in pieces)


def _related(patches: Mapping[str, str]) -> list[list[list[Piece]]]:
    """Returns each folder's families: files of one name, such as a source file, its header and its tests."""
    places = _places(patches)
    folders: dict[PurePosixPath, dict[tuple[str, int], list[Piece]]] = {}
    for path in sorted(patches):
        folder, stem = places[path]
        families = folders.setdefault(folder, {})
        for number, part in enumerate(_parts(path, patches[path])):
            families.setdefault((stem, number), []).append((path, part))
    return [[families[key] for key in sorted(families)] for _, families in sorted(folders.items())]


def _places(paths: Iterable[str]) -> dict[str, tuple[PurePosixPath, str]]:
    """Returns the folder and the stem under which each file is shared out. A test takes those of what it tests."""
    places = {}
    tested_stems = {}
    source_folders: dict[tuple[str, str], list[PurePosixPath]] = {}
    for path in paths:
        file = PurePosixPath(path)
        test_name = _TEST_NAME.fullmatch(file.stem)
        if test_name:
            tested_stems[path] = "".join(test_name.groups(""))
        else:
            places[path] = (file.parent, file.stem)
            source_folders.setdefault((file.stem, _language(path)), []).append(file.parent)
    for path, stem in tested_stems.items():
        candidates = source_folders.get((stem, _language(path)), [PurePosixPath(path).parent])
        places[path] = (_nearest(candidates, path), stem)
    return places


def _nearest(folders: list[PurePosixPath], path: str) -> PurePosixPath:
    """Returns the folder that shares the most names with the path."""
    names = set(path.split("/"))
    return max(sorted(folders), key=lambda folder: len(names.intersection(folder.parts)))


def _parts(path: str, patch: str) -> list[str]:
    weight = _weight([(path, patch)])
    if weight <= _LONGEST_PATCH:
        return [patch]
    return hunks.cut(patch, math.ceil(weight / _ONE_READER))


def _language(path: str) -> str:
    """Returns enough of the suffix to keep test_options.py from options.md, and to let a.test.ts go with a.tsx."""
    return PurePosixPath(path).suffix.removesuffix("x")


def _groups(families: list[list[Piece]], room: float) -> list[list[Piece]]:
    """Returns what must stay together of a folder. It is divided only if no share could hold it, and so is a family."""
    whole = [piece for family in families for piece in family]
    if _weight(whole) <= room:
        return [whole]
    groups = []
    for family in families:
        if _weight(family) <= max(room, _LONGEST_PATCH):
            groups.append(family)
        else:
            groups += [[piece] for piece in family]
    return groups


def _pack(folders: list[list[list[Piece]]], room: float) -> list[dict[str, str]]:
    """Fills one share after another."""
    groups = [group for families in folders for group in _groups(families, room)]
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
