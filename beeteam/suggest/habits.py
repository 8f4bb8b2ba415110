"""Commands and files that recur often enough to be worth a skill."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from beeteam.suggest.sessions import Session
from beeteam.suggest.specificity import commands, file_patterns, weight

MIN_SESSIONS = 3
LONGEST_SEQUENCE = 8
MOST_WORKFLOW_COMMANDS = 4
# In a long history any two commands meet three times: a sequence must explain this share of its rarest command.
SEQUENCE_SHARE = 0.25
# Of the sessions with either a workflow's command or its files, this share has both.
WORKFLOW_SHARE = 0.6
# A habit is a part of a better one that has this share of its sessions.
COVERED_SHARE = 0.9


@dataclass(frozen=True)
class Habit:
    form: str
    members: tuple[str, ...]
    seen: set[int]

    @property
    def score(self) -> float:
        """Specificity counts in full, and frequency at most doubles it. Files say less than commands."""
        specificity = sum(map(weight, set(self.members))) * (0.5 if self.form == "files" else 1)
        return specificity * len(self.seen) / (len(self.seen) + MIN_SESSIONS)


def habits(sessions: Sequence[Session], limit: int) -> list[Habit]:
    """The best habits, none of them a part of another."""
    orders = [[name for name, _ in groupby(_commands(one.sequence))] for one in sessions]
    ran = [{*order, *_commands(one.commands)} for one, order in zip(sessions, orders)]
    by_command = _recurring(ran)
    by_files = _recurring(file_patterns(one.files) for one in sessions)
    sequences = list(_sequences(orders, by_command))
    ordered = {(name, len(habit.seen)) for habit in sequences for name in habit.members}
    candidates = [
        *sequences,
        # A workflow has no order, so where one is known the sequence stands for it.
        *(one for one in _workflows(ran, by_command, by_files) if (one.members[0], len(one.seen)) not in ordered),
        *(Habit("commands", (name,), seen) for name, seen in by_command.items()),
        *(Habit("files", (name,), seen) for name, seen in by_files.items()),
    ]
    best: list[Habit] = []
    for habit in sorted(candidates, key=lambda one: (-one.score, one.members)):
        if len(best) < limit and not any(_covers(better, habit) for better in best):
            best.append(habit)
    return best


def _commands(lines: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(commands, lines))


def _recurring(groups: Iterable[set[str]]) -> dict[str, set[int]]:
    seen = defaultdict(set)
    for at, group in enumerate(groups):
        for name in group:
            seen[name].add(at)
    return {name: where for name, where in seen.items() if len(where) >= MIN_SESSIONS}


def _sequences(orders: list[list[str]], by_command: dict[str, set[int]]) -> Iterator[Habit]:
    """Grows the runs that recur by one command at a time, so that rare ones cost nothing further."""
    places = [(at, start) for at, order in enumerate(orders) for start in range(len(order) - 1)]
    for length in range(2, LONGEST_SEQUENCE + 1):
        runs = defaultdict(list)
        for place in places:
            at, start = place
            runs[tuple(orders[at][start : start + length])].append(place)
        places = []
        for run, where in runs.items():
            seen = {at for at, _ in where}
            if len(set(run)) < length or len(seen) < MIN_SESSIONS:
                continue
            places += where
            if len(seen) >= SEQUENCE_SHARE * min(len(by_command[name]) for name in run):
                yield Habit("sequence", run, seen)


def _workflows(ran: list[set[str]], by_command: dict[str, set[int]], by_files: dict[str, set[int]]) -> Iterator[Habit]:
    for files, touched in by_files.items():
        together = Counter(name for at in touched for name in ran[at] if name in by_command)
        chosen: list[str] = []
        seen = touched
        for name in sorted(together, key=lambda name: (-together[name], name)):
            either = len(touched) + len(by_command[name]) - together[name]
            if len(chosen) == MOST_WORKFLOW_COMMANDS or together[name] < WORKFLOW_SHARE * either:
                continue
            if len(seen & by_command[name]) >= MIN_SESSIONS:
                chosen.append(name)
                seen = seen & by_command[name]
        if chosen:
            yield Habit("workflow", (*sorted(chosen), files), seen)


def _covers(better: Habit, habit: Habit) -> bool:
    if len(better.members) < len(habit.members):
        return False
    shared = len(better.seen & habit.seen)
    if habit.form == "files" and shared == len(better.seen) == len(habit.seen):
        return True
    return shared >= COVERED_SHARE * len(habit.seen) and not set(better.members).isdisjoint(habit.members)
