"""The shape of a team, from the order in which its agents were started."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

STEADY_SHARE = 0.8


def topology(members: Sequence[str], histories: Iterable[Sequence[Sequence[str]]]) -> tuple[str, list[str]]:
    """Returns the topology, and the members in their usual order. A history is one session's waves of agents."""
    starts = [_first_waves(waves) for waves in histories]

    def before(first: str, other: str) -> int:
        return sum(start[first] < start[other] for start in starts)

    def steady(pairs: Iterable[tuple[str, str]]) -> bool:
        return all(before(first, other) >= STEADY_SHARE * len(starts) for first, other in pairs)

    order = sorted(members, key=lambda name: (sum(before(other, name) for other in members), name))
    if steady(zip(order, order[1:])):
        return "pipeline", order
    if steady((order[0], worker) for worker in order[1:]):
        return "leader-worker", order
    return "swarm", order


def _first_waves(waves: Sequence[Sequence[str]]) -> dict[str, int]:
    return {name: at for at, wave in reversed(list(enumerate(waves))) for name in wave}
