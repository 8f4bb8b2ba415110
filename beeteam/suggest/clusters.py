"""Names that keep appearing together, be they skills or agents."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from statistics import fmean

MIN_SESSIONS = 5
MIN_SPAN_MS = 7 * 24 * 3600 * 1000
MOST_MEMBERS = 5
# A link is the share of the sessions with either name that have both.
WEAKEST_LINK = 0.3
# A name that is everywhere meets the others no more often than chance has it. That links only the inseparable.
ABOVE_CHANCE = 1.2
INSEPARABLE = 0.75
# Two groups join if the links between them are at least this share of those inside.
JOIN_SHARE = 0.7

Links = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Cluster:
    """Names that appear together. `seen` is the sessions with all of them, and `tightness` their mean link."""

    members: list[str]
    seen: list[int]
    tightness: float


def clusters(groups: Sequence[set[str]], times: Sequence[int]) -> Iterator[Cluster]:
    """Yields disjoint clusters, given the names in each session and each session's time."""
    where = defaultdict(set)
    for at, group in enumerate(groups):
        for name in group:
            where[name].add(at)
    links = _links(groups, where)
    for joined in _joined(links):
        for members in _split(joined, links):
            while len(members) > 1:
                seen = sorted(set.intersection(*(where[name] for name in members)))
                sightings = [times[at] for at in seen]
                if len(seen) >= MIN_SESSIONS and max(sightings) - min(sightings) >= MIN_SPAN_MS:
                    yield Cluster(sorted(members), seen, _inside(members, links))
                    break
                members.remove(_loosest(members, links))


def _links(groups: Sequence[set[str]], where: dict[str, set[int]]) -> Links:
    often = {name for name, seen in where.items() if len(seen) >= MIN_SESSIONS}
    together = Counter(pair for group in groups for pair in combinations(sorted(group & often), 2))
    links = {}
    for (first, second), both in together.items():
        link = both / (len(where[first]) + len(where[second]) - both)
        chance = len(where[first]) * len(where[second]) / len(groups)
        needed = WEAKEST_LINK if both >= ABOVE_CHANCE * chance else INSEPARABLE
        if both >= MIN_SESSIONS and link >= needed:
            links[first, second] = links[second, first] = link
    return links


def _joined(links: Links) -> list[tuple[str, ...]]:
    """Joins along the strongest links first, and only groups whose members are all linked, so nothing is a bridge."""
    group: dict[str, tuple[str, ...]] = {name: (name,) for name, _ in links}
    for first, second in sorted(links, key=lambda pair: (-links[pair], pair)):
        ours = group[first]
        theirs = group[second]
        if ours is theirs or not all(pair in links for pair in product(ours, theirs)):
            continue
        inside = max(_inside(ours, links), _inside(theirs, links))
        if _mean(product(ours, theirs), links) >= JOIN_SHARE * inside:
            group.update(dict.fromkeys(ours + theirs, ours + theirs))
    return sorted(set(group.values()))


def _split(group: Sequence[str], links: Links) -> Iterator[list[str]]:
    """Splits a large group into even parts, the tightest first, so that no member is left over alone."""
    rest = sorted(group)
    for parts in range(math.ceil(len(rest) / MOST_MEMBERS), 0, -1):
        part = list(rest)
        while len(part) > math.ceil(len(rest) / parts):
            part.remove(_loosest(part, links))
        rest = [name for name in rest if name not in part]
        yield part


def _loosest(members: list[str], links: Links) -> str:
    return min(reversed(members), key=lambda name: _mean(product([name], members), links))


def _inside(members: Sequence[str], links: Links) -> float:
    return _mean(combinations(members, 2), links) if len(members) > 1 else 0


def _mean(pairs: Iterable[tuple[str, str]], links: Links) -> float:
    return fmean(links.get(pair, 0) for pair in pairs)
