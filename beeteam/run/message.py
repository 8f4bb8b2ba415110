"""A message: what a worker writes to other workers or to the user, or what a hook of the user's says to a worker."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.stored import stored

EVERYONE = "all"
TASK_HOOK = "TaskCompleted"
IDLE_HOOK = "TeammateIdle"
TURN_END = "Stop"  # It comes between a teammate's handoff and its IDLE_HOOK.


@stored()
@dataclass(frozen=True)
class Message:
    sender: str  # a worker's name, or a hook's
    to: str  # the address as it was written
    text: str
    step: str = ""  # the sender's; a hook has none
    recipients: list[str] = field(default_factory=list)  # the steps whose inboxes get it

    @property
    def line(self) -> str:
        """The message as it stands in an inbox."""
        return f"From {self.sender}: {self.text}"
