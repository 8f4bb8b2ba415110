"""A run held under its lock, while events are added to it."""

from __future__ import annotations

import copy
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from beeteam.engine import guard_rules
from beeteam.run import events, schedule
from beeteam.run.events.registry import Event, encode
from beeteam.run.events.user import Asked
from beeteam.run.events.workers import Seen
from beeteam.run.question import Question
from beeteam.run.worker import Facts, Worker
from beeteam.store import files
from beeteam.store.runs import RunFolder


class LiveRun:
    """A run that this process has locked, and may add events to."""

    def __init__(self, folder: RunFolder, lock: files.Lock) -> None:
        self.folder = folder
        self.root = folder.root
        self._lock = lock
        stored = folder.events()
        self.run = folder.replay(stored)
        self._stored_count = len(stored)
        self.base = self.run.recipe.base(self.root)
        self._unwritten: list[dict[str, Any]] = []
        self._settling = True
        self._settle()

    def record(self, event: Event) -> None:
        """Adds the event, and all that follows from it."""
        self._add(event)
        self._settle()

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Works out what follows from the events that are recorded inside only after the last of them."""
        was_settling = self._settling
        self._settling = False
        try:
            yield
        finally:
            self._settling = was_settling
        self._settle()

    def ask(self, question: Question) -> None:
        """Records a question, which the driver then puts to the user."""
        self.record(Asked(question))

    def learn(self, worker: Worker, facts: Facts) -> None:
        """Records facts about a worker, if they are news."""
        after = copy.deepcopy(worker)
        after.learn(facts)
        if after != worker:
            self.record(Seen(worker.name, facts))

    @staticmethod
    def now() -> float:
        """Returns the time as events store it."""
        return round(time.time(), 3)

    def _add(self, event: Event) -> None:
        at = self.now()
        self._unwritten.append(encode(event, at))
        event.apply(self.run, at)

    def _settle(self) -> None:
        while self._settling:
            event = schedule.consequence(self.run)
            if event is None:
                return
            self._add(event)

    def write(self) -> None:
        """Appends the recorded events to the log, and brings the guards' rules up to date."""
        if self._unwritten:
            self.folder.append(self._unwritten)
            self._stored_count += len(self._unwritten)
            self._unwritten = []
        guard_rules.publish(self.folder, self.run)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Lets other processes at the run during slow work. Afterwards it holds what they recorded."""
        self.write()
        self._lock.__exit__()
        try:
            yield
        finally:
            self._lock.__enter__()
            stored = self.folder.events()
            events.catch_up(self.run, stored[self._stored_count :])
            self._stored_count = len(stored)


@contextmanager
def changing(folder: RunFolder) -> Iterator[LiveRun]:
    """Locks the run. All that is recorded inside is stored together, or on an error not at all."""
    lock = files.Lock(folder.path)
    with lock:
        live = LiveRun(folder, lock)
        yield live
        live.write()
