"""How well planted clusters are recovered from noisy histories, and how the time grows with their length.

Workflows are planted five to a week, in 50 weeks of 26 sessions. For clusters, each of 50 seeded histories has six of
2 to 5 skills, two skills that load in 70% of sessions, and up to three random extras. Only an exact match counts.
"""

from __future__ import annotations

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from beeteam.suggest.patterns import find
from beeteam.suggest.proposals import mine
from beeteam.suggest.sessions import PastSession, extend
from benchmarks.week import HOUR, week

HISTORIES = 50
HUBS = ["hub-0", "hub-1"]
STRAYS = [f"stray-{n}" for n in range(20)]
TASKS = [f"make {verb}-{noun}" for verb in ("build", "check", "ship") for noun in ("api", "app", "docs", "site")]


def history(seed: int, length: int, dropped: float = 0.15) -> tuple[list[PastSession], set[frozenset[str]]]:
    """Sessions, and the six clusters of 2 to 5 skills planted in them.

    A session has one cluster, or two in a fifth of cases, less its dropped members. It also has each hub
    in 70% of cases, and up to three random skills, which may belong to other clusters.
    """
    dice = random.Random(seed)
    planted = [[f"skill-{n}-{m}" for m in range(dice.randint(2, 5))] for n in range(6)]
    extras = STRAYS + [name for cluster in planted for name in cluster]
    sessions = []
    for n in range(length):
        chosen = dice.sample(planted, 2 if dice.random() < 0.2 else 1)
        skills = [name for cluster in chosen for name in cluster if dice.random() >= dropped]
        skills += [hub for hub in HUBS if dice.random() < 0.7] + dice.sample(extras, dice.randint(0, 3))
        ran = ["git status", *dice.sample(TASKS, 3)]
        files = [f"src/part{dice.randrange(30)}/main.py"]
        agents = [["planner"], ["builder", "tester"]] if n % 4 == 0 else []
        start = (n + 1) * 6 * HOUR
        sessions.append(PastSession(f"s{n}", start, start + HOUR, ran, files, ["Bash"], skills, ran, agents, []))
    return sessions, {frozenset(cluster) for cluster in planted}


def recovery(length: int, dropped: float, histories: int = HISTORIES) -> tuple[float, float]:
    """Precision and recall. A cluster counts only if it has exactly the planted members."""
    right = offered = wanted = 0
    for seed in range(histories):
        sessions, planted = history(seed, length, dropped)
        found = {frozenset(pattern.members) for pattern in find(sessions) if pattern.kind == "agent"}
        right, offered, wanted = right + len(found & planted), offered + len(found), wanted + len(planted)
    return right / max(offered, 1), right / wanted


def weeks(count: int = HISTORIES) -> tuple[int, int, int]:
    """Planted workflows that no proposal has whole, those that none has exactly, and the most proposals in a week."""
    broken = inexact = most = 0
    for seed in range(count):
        sessions, planted = week(seed)
        offered = [pattern.members for pattern in find(sessions)]
        broken += sum(not any(_has_in_order(members, steps) for members in offered) for steps in planted)
        inexact += sum(steps not in offered for steps in planted)
        most = max(most, len(offered))
    return broken, inexact, most


def _has_in_order(members: list[str], steps: list[str]) -> bool:
    rest = iter(members)
    return all(step in rest for step in steps)


def growth() -> float:
    """Processor time for 100,000 sessions against 10,000. Both take turns and equally long, so drift hits both."""

    def seconds(folder: str, times: int) -> float:
        start = time.process_time()
        for _ in range(times):
            mine(Path(folder))
        return (time.process_time() - start) / times

    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        extend(Path(small), history(0, 10_000)[0])
        extend(Path(large), history(0, 100_000)[0])
        return statistics.median(seconds(large, 1) / seconds(small, 10) for _ in range(3))


def composition() -> Iterator[tuple[str, float, float | None]]:
    for length, dropped in ((200, 0.15), (60, 0.15), (200, 0.3)):
        precision, recall = recovery(length, dropped)
        name = f"Planted clusters, {length} sessions, {dropped:.0%} dropped"
        yield f"{name}: precision", precision, None
        yield f"{name}: recall", recall, None
    broken, inexact, most = weeks()
    yield f"{HISTORIES} weeks of 5 planted workflows: not proposed whole", broken, 0
    yield f"{HISTORIES} weeks of 5 planted workflows: not proposed exactly", inexact, None
    yield f"{HISTORIES} weeks of 5 planted workflows: most proposals", most, 7
    yield "Suggesting from 100,000 sessions (ratio to 10,000)", growth(), 13
