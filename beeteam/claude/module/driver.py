"""Turns effects into orders for the module, and its reports into calls of the engine."""

from __future__ import annotations

import functools
import re
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from beeteam.claude import answering
from beeteam.claude.lead import questions, shutdown
from beeteam.claude.module import counts, handoffs, objections, roster, spawning, view
from beeteam.claude.module.channel import Channel, Message, OrderRefused, value_of
from beeteam.claude.module.checks import Checks
from beeteam.claude.module.notices import Notices
from beeteam.claude.module.screen import Screen
from beeteam.claude.module.tasks import Tasks
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle
from beeteam.engine.effects import AskUser, Effect, MessageWorker, RunCommand, StartWorker, StopWorker
from beeteam.engine.supervision import liveness, user_hooks, workers
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.block import has_block
from beeteam.evidence.observations import Call
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.run.events.course import Paused, Resumed
from beeteam.run.events.user import Say
from beeteam.run.events.workers import AskedToLeave, Delivered, Ended, Mailed, SpawnLost
from beeteam.run.question import Question
from beeteam.run.state import Run
from beeteam.run.worker import Worker
from beeteam.store.runs import RunFolder

Then = Callable[[LiveRun, Message], None]
_SESSION_STOPPED = "the session was stopped"  # the client's words, after the user has interrupted their own turn
_AWAITS_INPUT = "After an interruption, Claude Code starts no worker. The run goes on with your next message."
_NO_ROOM = re.compile("running at once|concurrent subagent limit", re.IGNORECASE)
_ROOM_SECONDS = 1
_LAST_WORD_SECONDS = 10
_TRANSCRIPT_LAG_SECONDS = 2


class _Dialog(NamedTuple):
    """The questions that the user has before them, and the id of the order that asked them."""

    questions: list[Question]
    order: int


class ModuleDriver(Transcripts):
    """Drives a run through the hooks module.

    Orders wait until `flush`, so that the hooks that they set off find the run's events stored.
    """

    def __init__(self, channel: Channel, folder: RunFolder, session: HookEvent, screen: Screen) -> None:
        self._channel = channel
        self._folder = folder
        self._session = session
        self._screen = screen
        self._outbox: list[Callable[[], None]] = []
        self._awaited: dict[int, Then] = {}
        self._roster = roster.Roster()
        self._checks = Checks(self._order)
        self._tasks = Tasks(self._order)
        self._start_at = 0.0  # when the client may have room for another agent
        self._stopping: set[str] = set()
        self._handing_off: dict[str, float] = {}  # worker: until when its turn is left to end by itself
        self._last_handoffs: dict[str, str] = {}  # worker: the id of its call
        self._dialog: _Dialog | None = None
        self._notices = Notices()
        self._warned: set[str] = set()
        self._in_panes = False
        self._early: list[Message] = []  # reports from agents whose spawns have yet to be confirmed
        self.activities: dict[str, str] = {}

    def has_loose_ends(self, run: Run) -> bool:
        """Tells whether the task list is behind the run."""
        return self._tasks.has_loose_ends(run)

    def tool_calls(self, run: Run) -> Sequence[Call]:
        """Returns the workers' calls. Transcripts lag, so it first waits until each shows its worker's handoff."""
        deadline = time.monotonic() + _TRANSCRIPT_LAG_SECONDS
        for name, call in self._last_handoffs.items():
            while time.monotonic() < deadline and not _shows_call(run.workers[name], call):
                time.sleep(0.05)
        return super().tool_calls(run)

    def carry_out(self, live: LiveRun, effects: list[Effect]) -> None:
        """Queues the orders for the effects, and for all that the user is to be told."""
        self._outbox += self._screen.take(live)
        self._tasks.keep(live.run)
        if self._tasks.are_assigned(live.run) and live.now() >= self._start_at:
            for start in (effect for effect in effects if isinstance(effect, StartWorker)):
                self._start(live, start)
        for effect in effects:
            if isinstance(effect, MessageWorker) and not self._is_handing_off(live, effect.worker):
                self._message(live, effect)
            elif isinstance(effect, StopWorker) and not self._is_handing_off(live, effect.worker):
                self._stop(live, effect)
            elif isinstance(effect, RunCommand):
                self._checks.carry_out(live, effect.command)
        self._ask(live.run, [effect.question for effect in effects if isinstance(effect, AskUser)])
        notice = self._notices.due(live.run)
        if notice and not self._screen.headless:
            self._order("notify", text=notice)

    def flush(self) -> None:
        """Sends the queued orders. The run's lock must have been released."""
        outbox = self._outbox
        self._outbox = []
        for send in outbox:
            send()

    def look_at_agents(self) -> None:
        """Asks for the client's list of agents, which shows their cost and those that have died."""
        self._order("list", self._listed)

    def _listed(self, live: LiveRun, done: Message) -> None:
        self._screen.costs.note(done.get("value") or [])
        self._roster.take_list(live, done)

    def hear(self, live: LiveRun, report: Message) -> None:
        """Acts on one report of the module's."""
        if report["on"] == "error":
            raise report["error"]
        if report["on"] == "done":
            then = self._awaited.pop(report["id"], None)
            if then:  # A late answer may be meant for the run that this process drove before.
                then(live, report)
        elif report["on"] == "input":
            if live.run.paused and live.run.resumes_on_input:
                live.record(Resumed())
        elif report["on"] == "judged":
            self._judged(live, report)
        else:
            self._hear_agent(live, report)

    def _hear_agent(self, live: LiveRun, report: Message) -> None:
        worker = _worker(live.run, report)
        if worker:
            self._hear_worker(live, worker, report)
        elif self._roster.spawning:
            self._early.append(report)
        elif report["on"] == "handoff":
            self._order("judge", call=report["call"], verdict={"isRefused": True, "text": "You have no step to end."})
        elif report["on"] == "objection":
            self._order("judge", call=report["call"], verdict={"isRefused": True, "text": report["text"]})

    def _order(self, do: str, then: Then | None = None, **fields: object) -> int:
        key = self._channel.new_id()
        if then:
            self._awaited[key] = then
            fields["id"] = key
        self._outbox.append(functools.partial(self._channel.order, do, **fields))
        return key

    def _hear_worker(self, live: LiveRun, worker: Worker, report: Message) -> None:
        if report["on"] == "response":
            self._count(live, worker, report)
        elif report["on"] == "handoff":
            self._handing_off[worker.name] = float("inf")
            self._last_handoffs[worker.name] = report["call"]
            judge = functools.partial(self._judge, worker.name, report)
            self._outbox.append(functools.partial(self._channel.in_background, judge))
        elif report["on"] == "leaving":
            roster.agreed_to_leave(live, worker)
        elif report["on"] == "turn":
            self._handing_off.pop(worker.name, None)
            user_hooks.stop_waiting(live, worker)
        elif report["on"] == "objection":
            self._order("judge", call=report["call"], verdict=objections.judge(live, worker, report))
        elif report["on"] == "report" and _is_new_handoff(live, worker, report["text"]):
            workers.hand_off(live, worker, report["text"], maybe_repeated=True)

    def _count(self, live: LiveRun, worker: Worker, response: Message) -> None:
        counts.add(live, worker, response["usage"] or {})
        if response["calls"] and response["agent"] == worker.agent_id:
            copy = live.run.steps[worker.step].copy if worker.step in live.run.steps else None
            self.activities[worker.name] = view.activity(response["calls"][-1], copy.path if copy else "", live.base)

    def _judge(self, name: str, call: Message) -> None:
        ends_turn = handoffs.judge(self._channel, self._folder, name, call)
        self._channel.post({"on": "judged", "worker": name, "ends_turn": ends_turn})

    def _judged(self, live: LiveRun, report: Message) -> None:
        if report["worker"] in self._handing_off:
            seconds = _LAST_WORD_SECONDS if report["ends_turn"] else 0
            self._handing_off[report["worker"]] = live.now() + seconds

    def _is_handing_off(self, live: LiveRun, worker: Worker) -> bool:
        """Tells whether to leave the worker alone: a message would be lost, and a stop would cut its call short."""
        return live.now() < self._handing_off.get(worker.name, 0) and not live.run.cancelled

    def _start(self, live: LiveRun, start: StartWorker) -> None:
        if live.run.session.backend == "teammates":  # One with a folder would be a subagent. Its brief names its copy.
            start = start._replace(cwd="")
        self._roster.spawning.add(start.worker)
        self._spawn(live, start, workers.start(live, start.step))

    def _spawn(self, live: LiveRun, start: StartWorker, brief: str) -> None:
        own_type = start.kind != "probe" and not self._in_panes
        if own_type:
            order = spawning.with_own_type(live.run, start, brief)
        else:
            order = spawning.with_shipped_type(live.run, start, brief)
        self._order("spawn", lambda live, done: self._spawned(live, start, brief, own_type, done), **order)

    def _spawned(self, live: LiveRun, start: StartWorker, brief: str, own_type: bool, done: Message) -> None:
        worker = live.run.workers[start.worker]
        try:
            started = value_of(done)
        except OrderRefused as why:
            if own_type and "pane-based teammate" in str(why):
                self._in_panes = True
                self._spawn(live, start, brief)
                return
            self._spawn_refused(live, worker, str(why))
        else:
            roster.confirm(live, worker, started["agentId"], teammate="teammateId" in started)
            self._warn(live, start, spawning.not_applied(start.role, teammate=worker.teammate, own_type=own_type))
        self._roster.spawning.discard(worker.name)
        early = self._early
        self._early = []
        for report in early:
            self.hear(live, report)

    def _spawn_refused(self, live: LiveRun, worker: Worker, reason: str) -> None:
        if _SESSION_STOPPED in reason:
            live.record(SpawnLost(worker.name))
            _wait_for_input(live)
        elif _NO_ROOM.search(reason):  # An agent that has handed off may still be ending its turn.
            live.record(SpawnLost(worker.name))
            self._start_at = live.now() + _ROOM_SECONDS
        else:
            workers.start_failed(live, worker, reason)

    def _warn(self, live: LiveRun, start: StartWorker, ignored: list[str]) -> None:
        if ignored and start.role.name not in self._warned:
            self._warned.add(start.role.name)
            fields = " or ".join(ignored)
            live.record(Say(f"Claude Code cannot apply {start.role.name}'s {fields} to this teammate. --no-team can."))

    def _message(self, live: LiveRun, message: MessageWorker) -> None:
        worker = message.worker
        is_mail = bool(worker.mail)

        def sent(live: LiveRun, done: Message) -> None:
            if is_mail and _SESSION_STOPPED in str(done):
                live.record(Mailed(worker.name, message.text))
                _wait_for_input(live)
            elif is_mail and _NO_ROOM.search(str(done)):
                live.record(Mailed(worker.name, message.text))
                self._handing_off[worker.name] = live.now() + _ROOM_SECONDS
            elif is_mail and not done.get("value", {}).get("isDelivered"):
                workers.unreachable(live, live.run.workers[worker.name])

        live.record(Delivered(worker.name))
        self._order("send", sent, to=worker.name if worker.teammate else worker.agent_id, text=message.text)

    def _stop(self, live: LiveRun, stop: StopWorker) -> None:
        name = stop.worker.name

        def stopped(live: LiveRun, done: Message) -> None:
            self._stopping.discard(name)
            if stop.handshake and _was_carried_out(done):
                live.record(AskedToLeave(name))
            else:
                live.record(Ended(name))

        if name not in self._stopping:
            self._stopping.add(name)
            call = shutdown.to_call(live.run, stop)
            self._order("stop", stopped, input={"tool": call["tool"], **call["input"]})

    def _ask(self, run: Run, due: list[Question]) -> None:
        """Asks the questions that are due, and withdraws a dialog that no longer is.

        Those before the start share a dialog, and the others come one at a time.
        """
        if self._dialog and any(question not in due for question in self._dialog.questions):
            self._order("withdraw", ask=self._dialog.order)
            self._dialog = None
        if due and not self._dialog:
            asked = due[:1] if run.announced else due[: questions.AT_ONCE]
            (call,) = questions.to_calls(asked)
            order = self._order("ask", functools.partial(self._answered, asked), input=call["input"])
            self._dialog = _Dialog(asked, order)

    def _answered(self, asked: list[Question], live: LiveRun, done: Message) -> None:
        if self._dialog != _Dialog(asked, done["id"]):
            return
        self._dialog = None
        answers = {question.text: done.get("value", {}).get(question.text, "") for question in asked}
        is_put_off = any(question.step and not answers[question.text] for question in asked)
        if is_put_off and asked[0] in live.run.questions and not live.run.result:
            lifecycle.pause(live, f"{live.run.name} is paused until you answer. /team:resume asks again.")
            return
        for text in answering.take_all(live, answers, self._session):
            self._outbox.append(functools.partial(self._screen.tell, text))


def _was_carried_out(done: Message) -> bool:
    try:
        value_of(done)
    except OrderRefused:
        return False
    return True


def _is_new_handoff(live: LiveRun, worker: Worker, text: str) -> bool:
    return worker.state == "working" and has_block(text) and not liveness.was_accepted(live, worker, text)


def _shows_call(worker: Worker, call: str) -> bool:
    return any(row for path in worker.transcripts for row in transcript.rows(path, call.encode()))


def _wait_for_input(live: LiveRun) -> None:
    if not live.run.paused:
        live.record(Paused(_AWAITS_INPUT, until_input=True))


def _worker(run: Run, report: Message) -> Worker | None:
    """Returns the worker that the report is about, or that started the subagent that it is about."""
    ids = {report["agent"], report.get("parent")}
    return next((worker for worker in run.workers.values() if worker.agent_id and worker.agent_id in ids), None)
