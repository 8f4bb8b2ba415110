"""Events of the lead driver: what the lead was given, and has done."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.message import TASK_HOOK
from beeteam.run.state import Run


@event("turn")
class TurnChanged(NamedTuple):
    """Only in logs of format 1. The guard now knows by itself whose turn it is."""

    def apply(self, run: Run, at: float) -> None:
        pass


@event("block_given")
class BlockGiven(NamedTuple):
    """The lead was given a block of calls to make."""

    tools: list[str]
    loaded: list[str]

    def apply(self, run: Run, at: float) -> None:
        run.to_say.clear()
        run.announcement_unsaid = False
        run.lead.repeats += 1
        run.lead.tools_loaded += self.loaded
        if "TaskCreate" in self.tools:
            run.lead.tasks_offered = True


@event("team")
class TeamChanged(NamedTuple):
    state: Literal["made", "deleted"]

    def apply(self, run: Run, at: float) -> None:
        if run.lead.team != self.state:
            run.lead.team = self.state
            run.lead.repeats = 0


@event("task_mirrored")
class TaskMirrored(NamedTuple):
    """The step's entry in the shared task list has these fields now."""

    step: str
    fields: dict[str, Any]

    def apply(self, run: Run, at: float) -> None:
        task = run.lead.tasks.setdefault(self.step, {})
        if any(task.get(key) != value for key, value in self.fields.items()):
            task.update(self.fields)
            run.lead.repeats = 0


@event("tasks_off")
class TasksOff(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.lead.tasks_off = True
        for progress in run.steps.values():
            progress.awaits.discard(TASK_HOOK)
