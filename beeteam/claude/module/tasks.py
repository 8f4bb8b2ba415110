"""Keeps the client's shared task list, through the calls that the lead driver would have its lead make."""

from __future__ import annotations

import functools
from collections.abc import Callable

from beeteam.claude.lead import task_list
from beeteam.claude.lead.actions import Action
from beeteam.claude.module.channel import Message, OrderRefused, value_of
from beeteam.engine.transaction import LiveRun
from beeteam.run.events.lead import TasksOff
from beeteam.run.events.user import Say
from beeteam.run.state import Run
from beeteam.text import one_line


class Tasks:
    """Makes and updates the run's tasks. A task has one call under way at a time."""

    def __init__(self, order: Callable[..., object]) -> None:
        self._order = order
        self._under_way: set[str] = set()

    def keep(self, run: Run) -> None:
        """Orders the calls that are due. Tasks are made one by one, to be in order, and only then get their owners."""
        for call in task_list.to_create(run)[:1] or task_list.to_update(run):
            task = call["input"].get("taskId") or call["input"]["subject"]
            if task not in self._under_way:
                self._under_way.add(task)
                done = functools.partial(self._done, task, call)
                self._order("call", done, input={"tool": call["tool"], **call["input"]})

    def are_assigned(self, run: Run) -> bool:
        """Tells whether workers may start: an idle teammate claims any task that has no owner."""
        return not task_list.to_create(run) and all("owner" not in call["input"] for call in task_list.to_update(run))

    def has_loose_ends(self, run: Run) -> bool:
        """Tells whether the list is behind the run."""
        return bool(self._under_way or task_list.to_update(run))

    def _done(self, task: str, call: Action, live: LiveRun, done: Message) -> None:
        self._under_way.discard(task)
        try:
            result = value_of(done)["result"]
        except OrderRefused as why:
            if not live.run.lead.tasks_off:
                live.record(Say(f"The steps are not kept in the task list: {one_line(str(why), 300)}"))
                live.record(TasksOff())
            return
        if call["tool"] == "TaskCreate":
            task_list.note_creation(live, call["input"], result)
        else:
            task_list.note_update(live, call["input"], result)
