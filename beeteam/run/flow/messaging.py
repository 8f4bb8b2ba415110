"""Who gets a message, when one reopens a step, and which ones nobody served."""

from __future__ import annotations

from beeteam.names import LEAD
from beeteam.run.events.teamwork import Recalled
from beeteam.run.flow.repeats import may_repeat
from beeteam.run.message import EVERYONE, IDLE_HOOK, Message
from beeteam.run.state import Run, RunStep
from beeteam.text import fenced


def _readers(run: Run, sender: str) -> list[str]:
    """Returns the steps that this one can write to. A blind step is told nothing by the others."""
    return [name for name, progress in run.steps.items() if name != sender and _can_read(progress)]


def _can_read(progress: RunStep) -> bool:
    step = progress.step
    if progress.state == "skipped" or step.blind:
        return False
    return bool(progress.worker or (step.claim and step.parent))


def colleagues(run: Run, sender: str) -> list[str]:
    """Returns the steps on the sender's roster. A blind step is shown no way to write to others."""
    senders_step = run.steps[sender].step
    steps = [run.steps[name].step for name in _readers(run, sender)]
    return [step.id for step in steps if step.lane == senders_step.lane and not (step.once or senders_step.blind)]


def _everyone(run: Run, sender: str) -> list[str]:
    """A message to all does not reopen the steps that its sender builds on."""
    earlier = run.ancestors(sender)
    return [name for name in colleagues(run, sender) if name not in earlier]


def recipients(run: Run, sender: str, to: str) -> list[str]:
    """Returns the steps that an address means: a worker, a step, an assignment, a role, or all."""
    if to == EVERYONE:
        return _everyone(run, sender)
    reachable = _readers(run, sender)
    if to in run.workers and run.workers[to].step in reachable:
        return [run.workers[to].step]
    return [name for name in reachable if to in _addresses(run.steps[name])]


def _addresses(progress: RunStep) -> tuple[str, ...]:
    step = progress.step
    return progress.worker, step.id, step.id.removeprefix(f"{step.parent}."), step.role


def presented(lines: list[str]) -> str:
    """Returns the messages as a worker is given them."""
    return "\n".join(["Messages for you:", *map(fenced, lines)])


def recall(run: Run, progress: RunStep) -> Recalled | None:
    """Returns the event that reopens a finished step for its unread messages, if it may be reopened now."""
    step = progress.step
    if progress.state != "done" or not progress.unread or IDLE_HOOK in progress.awaits:
        return None
    if step.judges or run.over_budget or not may_repeat(progress, "messages"):
        return None
    if step.claim and not run.kept_worker(step.id):  # `fanout` gives such a peer another round.
        return None
    senders = {message.step for message in run.messages if message.line in progress.unread}
    from_later_step = not senders.isdisjoint(run.descendants(step.id))
    if from_later_step and _is_built_on(run, progress):
        return None
    text = f"{presented(progress.unread)}\nYour step is open again. Act on that, then hand off again, in full."
    return Recalled(step.id, text, with_later_steps=not from_later_step)


def _is_built_on(run: Run, progress: RunStep) -> bool:
    """Whether later steps stand on its patch, its frozen tests or its assignments, which cannot change under them."""
    step = progress.step
    return step.copy or step.proof == "red" or any(other.step.each == step.id for other in run.steps.values())


def unserved(run: Run) -> list[Message]:
    """Returns the messages for workers that none of them read and then handed off."""
    left = [message for message in run.messages if message.to != LEAD and not _is_served(run, message)]
    return list({(message.line, message.to): message for message in left}.values())


def _is_served(run: Run, message: Message) -> bool:
    steps = [run.steps[name] for name in message.recipients if name in run.steps]
    return any(progress.state == "done" and _has_read(progress, message) for progress in steps)


def _has_read(progress: RunStep, message: Message) -> bool:
    # A hook may say the same thing again, and then it is the last time that counts.
    return message.line in progress.inbox and message.line not in progress.unread
