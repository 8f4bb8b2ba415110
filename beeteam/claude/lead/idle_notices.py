"""Tells whether the user's own hooks have let a teammate go idle. A command hook cannot see what another answered."""

from __future__ import annotations

import json
import re
from datetime import datetime

from beeteam.engine.supervision import user_hooks
from beeteam.engine.transaction import LiveRun
from beeteam.guard import transcript
from beeteam.run import schedule
from beeteam.run.message import IDLE_HOOK, TURN_END
from beeteam.run.worker import Worker

_NOTICE = re.compile(r'\{"type":"idle_notification","from":"([^"]+)","timestamp":"([\d:.T-]+)Z"')
_UNSEEN_WORDS = "It kept the worker from going idle."


def take(live: LiveRun) -> None:
    """Stops waiting for the hooks of teammates that have gone idle.

    The client sends the lead an idle notice only if no hook objected, so a notice shows that the hooks have passed.
    """
    waiting = [worker for worker in schedule.present(live.run) if user_hooks.awaits(live.run, worker, IDLE_HOOK)]
    if not waiting:
        return
    idle_since = _notices(live.run.session.transcript)
    for worker in waiting:
        if idle_since.get(worker.name, 0) >= live.run.steps[worker.step].ended:
            user_hooks.stop_waiting(live, worker)


def _notices(path: str) -> dict[str, float]:
    """Returns when each teammate last went idle, by the lead's transcript."""
    times = {}
    for row in transcript.rows(path, b"idle_notification"):
        # A notice that comes in mid-turn is stored in another shape, and quoted once more.
        for name, time in _NOTICE.findall(json.dumps(row).replace("\\", "")):
            times[name] = datetime.fromisoformat(f"{time}+00:00").timestamp()
    return times


def note_activity(live: LiveRun, worker: Worker) -> None:
    """Records an objection of the user's TeammateIdle hook, if the worker goes on after its turn had ended.

    Only the worker sees the hook's message, so a fixed sentence is recorded in its place.
    """
    run = live.run
    if (
        run.driver != "lead"
        or not user_hooks.awaits(run, worker, IDLE_HOOK)
        or user_hooks.awaits(run, worker, TURN_END)
    ):
        return
    if user_hooks.objection_to(live, worker, IDLE_HOOK, _UNSEEN_WORDS) is None:
        live.learn(worker, {"forced_out": True})  # Its turn would never end, so it could answer no handshake.
