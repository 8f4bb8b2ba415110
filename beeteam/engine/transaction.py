"""A run held under its lock, while events are added to it."""

from __future__ import annotations

import functools
import time
from collections.abc import Iterator
from contextlib import contextmanager

from beeteam.engine import guard_rules
from beeteam.evidence.citations import Sources
from beeteam.run import events, schedule
from beeteam.run.question import Question
from beeteam.run.state import Event, Worker
from beeteam.run.stored import dump
from beeteam.store import files
from beeteam.store.runs import RunFolder


class LiveRun:
    def __init__(self, folder: RunFolder, lock: files.Lock) -> None:
        self.folder, self.root, self._lock = folder, folder.root, lock
        stored = folder.events()
        self.run, self._stored = events.replay(stored), len(stored)
        self.base = self.run.recipe.base(self.root)
        self._unwritten: list[Event] = []
        self._settle()

    @functools.cached_property
    def sources(self) -> Sources:
        return Sources(self.base)

    def record(self, kind: str, **fields: object) -> None:
        self._add({"type": kind, **fields})
        self._settle()

    def ask(self, question: Question) -> None:
        self.record("asked", question=dump(question))

    @staticmethod
    def now() -> float:
        return round(time.time(), 3)

    def _add(self, event: Event) -> None:
        event["at"] = self.now()
        events.apply(self.run, event)
        self._unwritten.append(event)

    def _settle(self) -> None:
        while event := schedule.consequence(self.run):
            self._add(event)

    def write(self) -> None:
        if self._unwritten:
            self.folder.append(self._unwritten)
            self._stored, self._unwritten = self._stored + len(self._unwritten), []
        guard_rules.publish(self.folder, self.run)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Lets other hooks at the run during slow work. Afterwards it holds what they recorded."""
        self.write()
        self._lock.__exit__()
        try:
            yield
        finally:
            self._lock.__enter__()
            for event in self.folder.events()[self._stored :]:
                events.apply(self.run, event)
                self._stored += 1
            vars(self).pop("sources", None)


def learn(live: LiveRun, worker: Worker, **facts: object) -> None:
    known = {
        **vars(worker),
        "transcript": facts.get("transcript") if facts.get("transcript") in worker.transcripts else "",
    }
    news = {key: value for key, value in facts.items() if known[key] != value}
    if news or not worker.confirmed:
        live.record("seen", worker=worker.name, facts=news)


@contextmanager
def changing(folder: RunFolder) -> Iterator[LiveRun]:
    """All that is recorded inside is stored together, or on an error not at all."""
    lock = files.Lock(folder.path)
    with lock:
        live = LiveRun(folder, lock)
        yield live
        live.write()
