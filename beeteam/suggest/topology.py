"""The shape of a team, from the order in which its agents were started."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

STEADY_SHARE = 0.8


def topology(members: Sequence[str], histories: Iterable[Sequence[Sequence[str]]]) -> tuple[str, list[str]]:
    """The topology and the members in their usual order. Each history is the waves of a session with every member."""
    starts = [_first_waves(waves) for waves in histories]

    def before(one: str, other: str) -> int:
        return sum(start[one] < start[other] for start in starts)

    def steady(pairs: Iterable[tuple[str, str]]) -> bool:
        return all(before(one, other) >= STEADY_SHARE * len(starts) for one, other in pairs)

    order = sorted(members, key=lambda name: (sum(before(other, name) for other in members), name))
    if steady(zip(order, order[1:])):
        return "pipeline", order
    if steady((order[0], worker) for worker in order[1:]):
        return "leader-worker", order
    return "swarm", order


def _first_waves(waves: Sequence[Sequence[str]]) -> dict[str, int]:
    return {name: at for at, wave in reversed(list(enumerate(waves))) for name in wave}
