"""A worker: the model that does a step."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypedDict

WorkerState = Literal[
    "working",  # it owes a handoff
    "parked",  # it waits for the engine or the user, and owes nothing meanwhile
    "lost",  # it is gone, though its step still needed it
    "released",  # it has nothing left to do, and is still there
    "ended",
    "left",  # it would not shut down, and was left running
]


class Facts(TypedDict, total=False):
    """What can be learned about a worker. The keys are stored names."""

    teammate: bool
    agent_id: str
    task_id: str
    session: str
    pid: int
    transcript: str
    awaits_permission: str
    idle: bool
    forced_out: bool
    parked: bool
    left_running: bool
    continued: bool
    told_of_tip: bool
    heard_of: float
    asked_to_leave: float


@dataclass
class Worker:
    name: str
    step: str
    call: str  # the id of the tool call that spawned it
    label: str
    spawned: float = 0
    state: WorkerState = "working"
    kind: Literal["unconfirmed", "subagent", "teammate"] = "unconfirmed"  # until the client shows that it exists
    activity: Literal["busy", "idle", "stuck"] = "busy"  # one that is stuck may be stopped by force
    agent_id: str = ""
    task_id: str = ""
    session: str = ""
    pid: int = 0
    transcripts: list[str] = field(default_factory=list)  # an old client starts a new one for each turn
    awaits_permission: str = ""
    mail: list[str] = field(default_factory=list)  # for the driver to send it
    notes_heard: int = 0  # how many of the user's notes have reached it
    told: set[str] = field(default_factory=set)  # what is said to a worker only once: "turn limit" and "tip"
    heard_of: float = 0  # when it was last sent mail, or granted more time
    asked_to_leave: float = 0
    leave_requests: int = 0
    spent_on: dict[str, tuple[int, int]] = field(default_factory=dict)  # tokens and cache reads of its earlier steps

    @property
    def teammate(self) -> bool:
        return self.kind == "teammate"

    @property
    def present(self) -> bool:
        return self.state in ("working", "parked", "released")

    @property
    def needed(self) -> bool:
        """Whether its step still counts on it."""
        return self.state in ("working", "parked", "lost")

    @property
    def owes_handoff(self) -> bool:
        return self.state in ("working", "lost")

    def park(self) -> None:
        """Lets a working worker wait, owing nothing meanwhile."""
        if self.state == "working":
            self.state = "parked"

    def release(self) -> None:
        """Notes that the worker has nothing left to do."""
        self.mail = []
        if self.needed:
            self.state = "released" if self.present else "ended"

    def end(self) -> None:
        """Notes that the worker is gone."""
        self.awaits_permission = ""
        if self.present:
            self.state = "lost" if self.needed else "ended"

    def learn(self, facts: Facts) -> None:
        """Takes in what the client has shown of the worker."""
        self.kind = "teammate" if facts.get("teammate", self.teammate) else "subagent"
        self.agent_id = facts.get("agent_id", self.agent_id)
        self.task_id = facts.get("task_id", self.task_id)
        self.session = facts.get("session", self.session)
        self.pid = facts.get("pid", self.pid)
        self.awaits_permission = facts.get("awaits_permission", self.awaits_permission)
        self.heard_of = facts.get("heard_of", self.heard_of)
        self.asked_to_leave = facts.get("asked_to_leave", self.asked_to_leave)
        if facts.get("transcript") and facts["transcript"] not in self.transcripts:
            self.transcripts.append(facts["transcript"])
        if facts.get("forced_out"):
            self.activity = "stuck"
        elif "idle" in facts and self.activity != "stuck":
            self.activity = "idle" if facts["idle"] else "busy"
        if facts.get("parked"):
            self.park()
        if facts.get("left_running"):
            self.state = "left"
        if facts.get("continued"):
            self.told.add("turn limit")
        if facts.get("told_of_tip"):
            self.told.add("tip")
