"""Which steps can run at the same time."""

from __future__ import annotations

import graphlib
import itertools
from collections.abc import Iterator, Mapping, Sequence


def together(after: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """The pairs of which neither waits for the other. `after` has no cycle."""
    earlier: dict[str, set[str]] = {}
    for name in graphlib.TopologicalSorter(after).static_order():
        direct = after.get(name, ())
        earlier[name] = set(direct).union(*(earlier[other] for other in direct))
    for one, other in itertools.combinations(after, 2):
        if one not in earlier[other] and other not in earlier[one]:
            yield one, other
