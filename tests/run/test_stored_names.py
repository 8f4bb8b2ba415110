"""Runs on disk outlive a release, so the names under which they are stored are pinned."""

import importlib
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from beeteam.run import stored
from beeteam.run.events.registry import TYPES

CHECKOUT = Path(__file__).parents[2]
PINNED = Path(__file__).with_name("stored_names.txt")


def names_in_the_code():
    for path in (CHECKOUT / "beeteam").rglob("*.py"):
        if re.search(r"^@(stored|event)\b", path.read_text(encoding="utf-8"), re.MULTILINE):
            importlib.import_module(".".join(path.relative_to(CHECKOUT).with_suffix("").parts))
    events = {kind: f"event {name}" for name, kind in TYPES.items()}
    return {events.get(kind, kind.__name__): set(names) for kind, (names, _) in stored._LAYOUTS.items()}


def test_every_stored_name_is_pinned():
    """Add a new field to its line in stored_names.txt. A renamed field keeps its stored name through `renamed`."""
    lines = [line.split(":") for line in PINNED.read_text().splitlines()]
    assert names_in_the_code() == {kind: set(names.split()) for kind, names in lines}


def test_a_keyword_that_names_no_field_is_refused():
    class Point(NamedTuple):
        x: int

    with pytest.raises(TypeError, match="Point has no field y"):
        stored.stored(renamed={"y": "z"})(Point)
