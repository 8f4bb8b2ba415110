"""Whether listing the catalog is linear in the number of roles."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from beeteam.catalog.listing import listing_text
from benchmarks import timing
from benchmarks.timing import Row


def _seconds(roles: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        agents = Path(folder) / ".claude/agents"
        agents.mkdir(parents=True)
        for number in range(roles):
            role = f"---\nname: role-{number}\ndescription: Checks part {number}.\ntools: Read, Grep\n---\nCheck it."
            (agents / f"role-{number}.md").write_text(role)
        return min(timing.seconds(lambda: listing_text(Path(folder))) for _ in range(3))


def listing() -> Iterator[Row]:
    many = _seconds(2000)
    yield "Listing 2,000 roles (milliseconds)", round(1000 * many), None
    yield "  against 200 roles (times that)", many / _seconds(200), 13
