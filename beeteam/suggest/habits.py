"""Commands and files that recur often enough to be worth a skill."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from beeteam.suggest.sequences import MIN_SESSIONS, is_slice, sequences
from beeteam.suggest.sessions import PastSession
from beeteam.suggest.specificity import file_patterns, steps_in, weight

# One command or file pattern says little, so those only fill the list up to this length.
SHORT_LIST = 5
MOST_WORKFLOW_COMMANDS = 4
# Of the sessions with either a workflow's command or its files, this share has both.
WORKFLOW_SHARE = 0.6
# A habit is a part of a better one that has this share of its sessions.
COVERED_SHARE = 0.9


@dataclass(frozen=True)
class Habit:
    """Commands or files that recur, with the indexes of the sessions that have them."""

    form: str
    members: tuple[str, ...]
    seen: set[int]

    @property
    def score(self) -> float:
        """Returns the habit's worth. Specificity counts in full, and frequency at most doubles it."""
        specificity = sum(map(weight, set(self.members)))
        if self.form == "files":  # Files say less than commands.
            specificity /= 2
        return specificity * len(self.seen) / (len(self.seen) + MIN_SESSIONS)


def habits(sessions: Sequence[PastSession], limit: int) -> list[Habit]:
    """Returns the best habits, none of them a part of another."""
    orders = [[name for name, _ in groupby(_steps(session.sequence))] for session in sessions]
    ran = [{*order, *_steps(session.commands)} for session, order in zip(sessions, orders)]
    by_step = _recurring(ran)
    by_files = _recurring(file_patterns(session.files) for session in sessions)
    ordered = sequences(orders, by_step)
    in_order = list(chain.from_iterable(ordered))
    by_command = {name: seen for name, seen in by_step.items() if not is_slice([name], in_order)}
    whole = [Habit("sequence", steps, seen) for steps, seen in ordered.items()]
    whole += _workflows(ran, by_command, by_files)
    single = [
        *(Habit("commands", (name,), seen) for name, seen in by_command.items()),
        *(Habit("files", (name,), seen) for name, seen in by_files.items()),
    ]
    best: list[Habit] = []
    for candidates, most in ((whole, limit), (single, SHORT_LIST)):
        for habit in sorted(candidates, key=lambda habit: (-habit.score, habit.members)):
            if len(best) >= most:
                break
            if habit.form == "sequence" or not any(_covers(other, habit) for other in best):
                best.append(habit)
    return best


def _steps(lines: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(steps_in, lines))


def _recurring(groups: Iterable[set[str]]) -> dict[str, set[int]]:
    seen = defaultdict(set)
    for at, group in enumerate(groups):
        for name in group:
            seen[name].add(at)
    return {name: where for name, where in seen.items() if len(where) >= MIN_SESSIONS}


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
    related = habit.form == "files" or not set(better.members).isdisjoint(habit.members)
    return related and shared >= COVERED_SHARE * len(habit.seen)
