"""Finds the workflows in the sessions' commands. Each grows from one step for as long as the sessions bear it out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from beeteam.suggest.specificity import is_routine

MIN_SESSIONS = 3
MIN_LINK = 5  # sessions. In fewer, one step may follow another by chance.
LONGEST = 30
# Between two steps of a workflow, a session may run this many other commands, each any number of times.
MOST_STRAYS = 3
# More may lie before a step that hardly occurs outside the workflow, since chance does not put it there.
MOST_STRAYS_TO_OWN_STEP = 8
# This share of a step's sessions makes it the workflow's own. A workflow starts from such a step.
OWN_SHARE = 0.7
# Below this share of sessions, a step is incidental to a workflow, or a workflow to a step.
FAIR_SHARE = 1 / 3
HALF = 0.5
# A step joins if this share of the workflow's sessions have it,
NEARLY_ALWAYS = 0.8
# or if that share and the workflow's share of the step's own sessions add up to this.
MUTUAL = 1.05
# A workflow of this many steps is one in its own right, even where it follows or precedes another.
SUBSTANTIAL = 4

Steps = tuple[str, ...]


class Sighting(NamedTuple):
    """One occurrence of a workflow in a session."""

    session: int
    places: tuple[int, ...]  # of each step, in the session's order


def sequences(orders: Sequence[Sequence[str]], by_step: Mapping[str, set[int]]) -> dict[Steps, set[int]]:
    """Returns each workflow with the sessions that have it whole. None is a slice of another.

    `orders` holds each session's steps in order, and `by_step` the sessions of each step that recurs.
    """
    miner = _Miner(orders, by_step)
    workflows: dict[Steps, set[int]] = {}
    for seed in sorted(by_step, key=lambda step: (-len(by_step[step]), step)):
        if is_routine(seed) or any(seed in steps for steps in workflows):
            continue
        grown = miner.grow(seed)
        if grown:
            steps, seen = grown
            workflows[steps] = seen
    maximal: dict[Steps, set[int]] = {}
    for steps in sorted(workflows, key=lambda steps: (-len(essence(steps)), steps)):
        if not any(is_slice(steps, whole) for whole in maximal):
            maximal[steps] = workflows[steps]
    return maximal


def essence(steps: Iterable[str]) -> set[str]:
    """Returns the steps that tell one workflow from another: all but the routine ones."""
    return {step for step in steps if not is_routine(step)}


def is_slice(part: Iterable[str], whole: Sequence[str]) -> bool:
    """Returns whether `whole` has every step of the part's essence, in any order."""
    return all(any(stands_for(step, other) for other in whole) for step in essence(part))


def stands_for(name: str, step: str) -> bool:
    """Returns whether the name is the step or its start. Older logs have `npx prisma` for `npx prisma generate`."""
    return f"{step} ".startswith(f"{name} ")


class _Miner:
    def __init__(self, orders: Sequence[Sequence[str]], by_step: Mapping[str, set[int]]) -> None:
        self._orders = orders
        self._by_step = by_step
        # Each (session, place) of the workflows found so far, and those past the first step of a substantial one.
        self._taken: set[tuple[int, int]] = set()
        self._ends: set[tuple[int, int]] = set()

    def grow(self, seed: str) -> tuple[Steps, set[int]] | None:
        """Returns the workflow that grows from this step, with its sessions, or None if there is none."""
        steps: Steps = (seed,)
        sightings = [
            Sighting(session, (place,))
            for session in self._by_step[seed]
            for place, step in enumerate(self._orders[session])
            if step == seed
        ]
        while len(steps) < LONGEST:
            longer = self._extend(steps, sightings)
            if not longer:
                break
            steps, sightings = longer
        seen = _sessions(sightings)
        rarest = min(len(self._by_step[step]) for step in essence(steps))
        # Any two commands meet a few times by chance.
        if len(steps) == 1 or (len(essence(steps)) < 3 and len(seen) < OWN_SHARE * rarest):
            return None
        self._take(steps, sightings)
        return steps, seen

    def _take(self, steps: Steps, sightings: list[Sighting]) -> None:
        """Marks the tightest sighting in each session, less the steps that mostly serve other work."""
        widest_first = sorted(sightings, key=lambda sighting: sighting.places[0] - sighting.places[-1])
        tightest = {sighting.session: sighting for sighting in widest_first}
        for slot, step in enumerate(steps):
            if len(steps) >= SUBSTANTIAL - 1 and len(tightest) >= FAIR_SHARE * len(self._by_step[step]):
                places = {(session, sighting.places[slot]) for session, sighting in tightest.items()}
                self._taken |= places
                if slot > 0 and len(steps) >= SUBSTANTIAL:
                    self._ends |= places

    def _extend(self, steps: Steps, sightings: list[Sighting]) -> tuple[Steps, list[Sighting]] | None:
        """Adds the step that keeps the most sessions, wherever it goes. Of equals, the one that is rarest elsewhere."""
        total = len(_sessions(sightings))
        options: dict[tuple[int, str], list[tuple[Sighting, int]]] = defaultdict(list)
        for sighting in sightings:
            for slot, place in self._neighbours(sighting, total):
                options[slot, self._orders[sighting.session][place]].append((sighting, place))
        kept = {option: len(_sessions(sighting for sighting, _ in where)) for option, where in options.items()}
        ranked = sorted(
            (-times, len(self._by_step[step]), slot, step)
            for (slot, step), times in kept.items()
            if times >= MIN_SESSIONS
        )
        for *_, slot, step in ranked:
            where = options[slot, step]
            is_inside = 0 < slot < len(steps)
            if self._belongs(steps, slot, step, kept[slot, step], total) and (is_inside or self._is_free(slot, where)):
                return (*steps[:slot], step, *steps[slot:]), _with_step(where, slot)
        return None

    def _neighbours(self, sighting: Sighting, total: int) -> Iterator[tuple[int, int]]:
        """Yields the places before, between and after the steps, each with the slot that it would get."""
        order = self._orders[sighting.session]
        places = sighting.places
        yield from ((0, at) for at in self._within_reach(order, range(places[0] - 1, -1, -1), total))
        for slot in range(1, len(places)):
            yield from ((slot, at) for at in range(places[slot - 1] + 1, places[slot]))
        yield from ((len(places), at) for at in self._within_reach(order, range(places[-1] + 1, len(order)), total))

    def _within_reach(self, order: Sequence[str], places: range, total: int) -> Iterator[int]:
        """Yields the nearest place of each step, unless too many others lie between."""
        met: set[str] = set()
        strays = 0
        for place in places:
            if strays > MOST_STRAYS_TO_OWN_STEP:
                return
            step = order[place]
            if step in met:
                continue
            if strays <= MOST_STRAYS or OWN_SHARE * total <= len(self._by_step.get(step, ())) <= total:
                yield place
            met.add(step)
            if not is_routine(step):
                strays += 1

    def _is_linked(self, steps: Steps, slot: int, step: str) -> bool:
        """Returns whether the step follows the last, or precedes the first, in half the sessions of each.

        This joins a workflow that many sessions have a slice of, and few have whole.
        """
        if 0 < slot < len(steps):
            return False
        essential = [other for other in steps if not is_routine(other)]
        if slot == 0:
            return any(self._mostly_follows(step, first) for first in {essential[0], steps[0]})
        return any(self._mostly_follows(last, step) for last in {essential[-1], steps[-1]})

    def _mostly_follows(self, first: str, second: str) -> bool:
        linked = 0
        for session in self._by_step[first] & self._by_step[second]:
            order = self._orders[session]
            tails = (range(place + 1, len(order)) for place, step in enumerate(order) if step == first)
            if any(order[at] == second for tail in tails for at in self._within_reach(order, tail, 0)):
                linked += 1
        return linked >= max(MIN_LINK, HALF * len(self._by_step[first]), HALF * len(self._by_step[second]))

    def _belongs(self, steps: Steps, slot: int, step: str, kept: int, total: int) -> bool:
        """Returns whether the step joins the workflow, given that `kept` of its `total` sessions have it there."""
        share = kept / total
        if step in steps:  # Mostly a retry. It is a step only if every session has it, with other work in between.
            beside = steps[max(slot - 1, 0) : slot + 1]
            return share == 1 and len(set(steps)) == len(steps) and step not in beside
        if share >= NEARLY_ALWAYS or (share >= FAIR_SHARE and self._is_linked(steps, slot, step)):
            return True
        if len(essence(steps)) == 1 and share < OWN_SHARE:
            return False
        step_share = kept / len(self._by_step[step])
        if slot == 0 or is_routine(step):
            return share > HALF and share + step_share >= MUTUAL
        # People often stop a workflow early, so a rare ending is still a part of it. A rare opening is other work.
        return (step_share > HALF or share + step_share >= MUTUAL) and (share >= FAIR_SHARE or len(steps) < SUBSTANTIAL)

    def _is_free(self, slot: int, where: list[tuple[Sighting, int]]) -> bool:
        """Keeps a workflow from running on into another. It may open as another does, or with a short one."""
        taken = self._ends if slot == 0 else self._taken
        return len({sighting.session for sighting, place in where if (sighting.session, place) not in taken}) > 1


def _with_step(where: list[tuple[Sighting, int]], slot: int) -> list[Sighting]:
    """Returns the sightings, each with its new place in that slot."""
    # A session that loops has the workflow in many ways. One for each start and end is enough.
    by_span = {}
    for sighting, place in where:
        places = (*sighting.places[:slot], place, *sighting.places[slot:])
        by_span[sighting.session, places[0], places[-1]] = Sighting(sighting.session, places)
    return list(by_span.values())


def _sessions(sightings: Iterable[Sighting]) -> set[int]:
    return {sighting.session for sighting in sightings}
