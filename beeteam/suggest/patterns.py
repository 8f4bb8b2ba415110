"""What recurs in a history of sessions, as skills, agents and teams to propose."""

from __future__ import annotations

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from beeteam.suggest.clusters import clusters
from beeteam.suggest.habits import habits
from beeteam.suggest.sessions import PastSession
from beeteam.suggest.specificity import file_patterns
from beeteam.suggest.topology import topology

SuggestionKind = Literal["skill", "agent", "team"]
MOST_OF_A_KIND = 12
MOST_DETAILS = 5


@dataclass(frozen=True)
class Pattern:
    """Something that recurs, with its evidence.

    The `form` of a skill is sequence, commands, files or workflow (commands, then one file pattern).
    That of a team is its topology, and an agent has none. `first` and `last` are when sessions started, in ms.
    """

    kind: SuggestionKind
    members: list[str]
    form: str
    sessions: int
    first: int
    last: int
    score: float
    files: list[str]
    corrections: list[str]

    @property
    def id(self) -> str:
        # A team that changes its order is still the team that the user dismissed.
        members = self.members if self.form == "sequence" else sorted(self.members)
        words = dict.fromkeys(re.findall(r"[a-z0-9]+", " ".join(members).lower()))
        digest = hashlib.sha256(ascii(members).encode()).hexdigest()[:6]
        return "-".join(filter(None, [self.kind, "-".join(words)[:32].rstrip("-"), digest]))


def find(sessions: Sequence[PastSession]) -> list[Pattern]:
    """Returns skills, then agents, then teams, best first within each kind."""
    patterns = []
    for of_kind in (_skills(sessions), _agents(sessions), _teams(sessions)):
        ranked = sorted(of_kind, key=lambda pattern: (-pattern.score, pattern.id))
        patterns += ranked[:MOST_OF_A_KIND]
    return patterns


def _skills(sessions: Sequence[PastSession]) -> Iterator[Pattern]:
    for habit in habits(sessions, MOST_OF_A_KIND):
        yield _pattern("skill", habit.members, habit.form, habit.score, [sessions[at] for at in habit.seen])


def _agents(sessions: Sequence[PastSession]) -> Iterator[Pattern]:
    for cluster in clusters([set(session.skills) for session in sessions], [session.start for session in sessions]):
        seen = [sessions[at] for at in cluster.seen]
        yield _pattern("agent", cluster.members, "", cluster.tightness * math.log2(len(seen)), seen)


def _teams(sessions: Sequence[PastSession]) -> Iterator[Pattern]:
    for cluster in clusters(
        [set(chain(*session.agents)) for session in sessions], [session.start for session in sessions]
    ):
        seen = [sessions[at] for at in cluster.seen]
        form, members = topology(cluster.members, [session.agents for session in seen])
        yield _pattern("team", members, form, cluster.tightness * math.log2(len(seen)), seen)


def _pattern(kind: SuggestionKind, members: Sequence[str], form: str, score: float, seen: list[PastSession]) -> Pattern:
    starts = [session.start for session in seen]
    files = _commonest((file_patterns(session.files) for session in seen), at_least=len(seen) / 2)
    corrections = _commonest((set(session.corrections) for session in seen), at_least=1)
    return Pattern(kind, list(members), form, len(seen), min(starts), max(starts), round(score, 2), files, corrections)


def _commonest(groups: Iterable[Iterable[str]], at_least: float) -> list[str]:
    counts = Counter(chain.from_iterable(groups))
    enough = [name for name, count in counts.items() if count >= at_least]
    return sorted(enough, key=lambda name: (-counts[name], name))[:MOST_DETAILS]
