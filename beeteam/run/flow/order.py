"""Which steps can run at the same time."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence


def reachable(start: str, neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    """Returns all that is reached from `start` by going to a neighbour, once or more often."""
    reached: set[str] = set()
    todo = list(neighbours(start))
    while todo:
        name = todo.pop()
        if name not in reached:
            reached.add(name)
            todo += neighbours(name)
    return reached


def waited_for(after: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """Returns, for each name, all the others that it waits for, directly or through others."""
    return {name: reachable(name, lambda later: after.get(later, ())) & after.keys() for name in after}


def together(after: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Yields the pairs of which neither waits for the other. `after` must have no cycle."""
    earlier = waited_for(after)
    for first, second in itertools.combinations(after, 2):
        if first not in earlier[second] and second not in earlier[first]:
            yield first, second
