"""Events of work together: messages, the user's team hooks, and peers that take a next task."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.events.transitions import forget_claims, reopen, reopen_later, reset
from beeteam.run.message import Message
from beeteam.run.progress_line import ProgressLine
from beeteam.run.state import Run
from beeteam.run.stored import one


@event("posted", message=one(Message))
class Posted(NamedTuple):
    message: Message

    def apply(self, run: Run, at: float) -> None:
        for step in self.message.recipients:
            run.steps[step].inbox.append(self.message.line)
        run.messages.append(self.message)


@event("inbox_read")
class InboxRead(NamedTuple):
    """The step's worker was given its next messages, with a tool's result or in place of its handoff's acceptance."""

    step: str
    messages: int
    at_handoff: bool = False

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.read += self.messages
        if self.at_handoff:
            progress.retries["messages"] += 1


@event("recalled")
class Recalled(NamedTuple):
    """A finished step is open again, for its unread messages. Its worker goes on if it is still there."""

    step: str
    text: str  # what that worker is told
    with_later_steps: bool

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        worker = run.kept_worker(self.step)
        if worker:
            reset(run, progress)
            progress.state = "running"
            worker.mail.append(self.text)
        else:
            forget_claims(run, [self.step])
            reopen(run, self.step)
        progress.recalled = True
        progress.read = len(progress.inbox)
        progress.repeats["messages"] += 1
        run.to_show.append(ProgressLine(f"{self.step} is open again, for a message", self.step, "reopened"))
        if self.with_later_steps:
            reopen_later(run, self.step, all_of_them=False)


@event("hooks_awaited")
class HooksAwaited(NamedTuple):
    """Nothing builds on the step's handoff until these hooks have passed."""

    step: str
    hooks: list[str]

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].awaits.update(self.hooks)


@event("hooks_passed")
class HooksPassed(NamedTuple):
    step: str
    hooks: list[str]

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].awaits.difference_update(self.hooks)


@event("continued")
class Continued(NamedTuple):
    """A peer that has finished one task starts another, in place of a new worker."""

    step: str
    worker: str
    tokens: int  # what the task that it leaves has cost
    cache_reads: int

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        worker = run.workers[self.worker]
        worker.spent_on[worker.step] = (self.tokens, self.cache_reads)
        worker.step = self.step
        worker.told = set()
        progress.worker = worker.name
        progress.state = "running"
        progress.started = at
        progress.commit = run.head
        progress.read = len(progress.inbox)
