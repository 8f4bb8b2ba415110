"""Compares the run's workers with the agents that the client lists, to find those that stopped with no hook firing."""

from __future__ import annotations

from beeteam.claude import processes
from beeteam.claude.module import counts
from beeteam.claude.module.channel import Message
from beeteam.claude.witness import Transcripts
from beeteam.engine.supervision import user_hooks, workers
from beeteam.engine.transaction import LiveRun
from beeteam.guard import transcript
from beeteam.run import schedule
from beeteam.run.events.user import Say
from beeteam.run.events.workers import Ended, SpawnLost
from beeteam.run.worker import Worker

_AT_REST = ("idle", "completed", "failed")
# The list can be older than a message that woke the worker, and the hook that names an error may still be running.
_PATIENCE = {"failed": 20.0}
_USUAL_PATIENCE = 1.5


class Roster:
    def __init__(self) -> None:
        self.spawning: set[str] = set()
        self._seen_since: dict[tuple[str, str, float], float] = {}
        self._errors: set[str] = set()

    def take_list(self, live: LiveRun, done: Message) -> None:
        """Acts on the client's list of agents. The user hears once of each reason why there is none."""
        if "value" in done:
            self._compare(live, done["value"])
        elif done["error"] not in self._errors:
            self._errors.add(done["error"])
            live.record(Say(f"A worker that dies may go unnoticed, since the client lists none: {done['error']}"))

    def _compare(self, live: LiveRun, listed: list[Message]) -> None:
        before = self._seen_since
        self._seen_since = {}
        for worker in schedule.present(live.run):
            if worker.name in self.spawning:
                continue
            agent = next((agent for agent in listed if _is_agent_of(worker, agent)), None)
            status = agent["status"] if agent else "unlisted"
            sighting = (worker.name, status, worker.heard_of)
            since = self._seen_since[sighting] = before.get(sighting, live.now())
            if worker.kind == "unconfirmed":
                _confirm(live, worker, agent)
            elif worker.pid and not processes.alive(worker.pid):  # The client goes on listing a pane that was killed.
                live.record(Ended(worker.name))
            elif not worker.needed or live.now() - since >= _PATIENCE.get(status, _USUAL_PATIENCE):
                _act_on(live, worker, status)


def confirm(live: LiveRun, worker: Worker, agent_id: str, *, teammate: bool) -> None:
    """Records how a worker was spawned. A teammate in a terminal pane has an address, name@team, in place of an id."""
    live.learn(worker, {"teammate": teammate})
    if "@" not in agent_id:
        path = transcript.beside(live.run.session.transcript, agent_id)
        live.learn(worker, {"agent_id": agent_id, "transcript": path})
        counts.begin(live, worker)


def agreed_to_leave(live: LiveRun, worker: Worker) -> None:
    """Records that the worker may from now on be stopped with no further handshake."""
    live.learn(worker, {"forced_out": True})


def _is_agent_of(worker: Worker, agent: Message) -> bool:
    if worker.agent_id:
        return bool(agent["id"] == worker.agent_id)
    return worker.name in (agent.get("name"), agent["type"].partition(":")[2])


def _confirm(live: LiveRun, worker: Worker, agent: Message | None) -> None:
    """The module was reloaded before it could say how the spawn went."""
    if agent:
        confirm(live, worker, agent["id"], teammate="teammateId" in agent)
    else:
        live.record(SpawnLost(worker.name))


def _act_on(live: LiveRun, worker: Worker, status: str) -> None:
    if status == "idle" and worker.teammate and worker.agent_id:  # No process may have heard its turn end.
        user_hooks.stop_waiting(live, worker)
    elif status in _AT_REST and not worker.teammate:
        if not worker.needed:
            live.record(Ended(worker.name))
        elif worker.state == "working" and status == "failed":
            workers.hit_error(live, worker, "its request failed")
        elif worker.state == "working":  # Any other end of a subagent's turn fires SubagentStop.
            workers.out_of_turns(live, worker, Transcripts())
    elif status == "killed" or (status in ("unlisted", "completed", "failed") and not _can_be_woken(worker)):
        live.record(Ended(worker.name))


def _can_be_woken(worker: Worker) -> bool:
    """The client drops a resting subagent from its list, and a message brings it back."""
    return worker.state == "parked" and not worker.teammate
