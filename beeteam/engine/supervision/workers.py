"""What drivers report of workers: a start, a handoff, a turn that ends without one, an error."""

from __future__ import annotations

import hashlib
import re

from beeteam.engine import effects
from beeteam.engine.driver import Witness
from beeteam.engine.handoffs.outcomes import Ignored, Reception, SentBack, Settled
from beeteam.engine.supervision import budget, liveness, recovery, user_hooks
from beeteam.engine.transaction import LiveRun
from beeteam.names import PROBE_STEP
from beeteam.run import schedule
from beeteam.run.events.steps import HandoffMissed, Replied
from beeteam.run.events.workers import Ended, ProbeSpawned, Respawned, Spawned
from beeteam.run.worker import Worker
from beeteam.store import side_files
from beeteam.text import one_line

# Jinja and pydantic are slow to load, and most events need neither, so they are imported where they are used.

MAX_REMINDERS = 2
_TURNED_AWAY = re.compile(r"rate.?limit|overloaded|\b(429|529)\b", re.IGNORECASE)


def may_start(live: LiveRun, step: str) -> bool:
    """Says whether the step's worker is due, once the budget is enforced and its copy is made."""
    budget.enforce(live)
    if step in live.run.steps and live.run.steps[step].step.copy:
        from beeteam.engine import work_copies

        work_copies.provide(live)
    return any(start.step == step for start in effects.starts(live.run))


def start(live: LiveRun, step: str, call: str = "") -> str:
    """Records that the step's worker is being spawned, and returns its brief. `LiveRun.learn` then confirms it."""
    from beeteam.engine.handoffs.brief import write_brief

    brief = write_brief(live.folder, live.run, step)
    label = effects.start(live.run, step).label
    if step == PROBE_STEP:
        live.record(ProbeSpawned(call, label))
    else:
        live.record(Spawned(step, call, label))
    return brief


def hand_off(live: LiveRun, worker: Worker, text: str, *, maybe_repeated: bool = False) -> Reception:
    """Takes a text with a bee-handoff block. With `maybe_repeated`, the client may have delivered it before."""
    from beeteam.engine.handoffs import handoff

    if live.run.steps.get(worker.step) is None:
        return Ignored()
    if live.run.steps[worker.step].worker == worker.name and schedule.can_revive(live.run, worker.step):
        handoff.recover(live, worker.step, text)
    key = f"{worker.name}:{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:16]}"
    if not worker.needed or (maybe_repeated and key in live.run.calls):
        return Ignored(repeated=worker.needed)
    user_hooks.expect_idle(live, worker)
    outcome = handoff.submit(live, worker.step, text)
    if outcome == Settled("done"):
        side_files.ACCEPTED_REPLY.of(worker.name).write(live.folder, text)
    elif not isinstance(outcome, Ignored):
        user_hooks.stop_waiting(live, worker)
    if isinstance(outcome, SentBack) and outcome.cause in ("malformed", "citations"):  # The text alone is at fault.
        live.record(Replied(key, outcome.cause))
    return outcome


def standing_handoff(live: LiveRun, worker: Worker) -> str:
    """Returns the handoff that counts again if a recalled worker ends its turn with no new one, or ""."""
    if not (worker.owes_handoff and live.run.steps[worker.step].recalled):
        return ""
    return side_files.ACCEPTED_REPLY.of(worker.name).read(live.folder) or ""


def stopped_without_handoff(live: LiveRun, worker: Worker, witness: Witness, how: str) -> str | None:
    """Returns what to tell the worker so that it goes on, or None if it may stop. `how` says how it hands off."""
    if not worker.owes_handoff or liveness.recover(live, worker, witness):
        return None
    from beeteam.engine.handoffs import handoff

    progress = live.run.steps[worker.step]
    if progress.objection:
        return handoff.try_again(live, worker.step).feedback
    if progress.retries["missing"] >= MAX_REMINDERS:
        recovery.give_up(live, worker.step, f"{worker.name} gave no handoff after two nudges")
        return None
    live.record(HandoffMissed(worker.step))
    return reminder(worker, how)


def reminder(worker: Worker, how: str) -> str:
    """Returns the words for a worker that owes a handoff. `how` says how it hands off."""
    return f"Step {worker.step} has no accepted handoff. {how}"


def out_of_turns(live: LiveRun, worker: Worker, witness: Witness) -> None:
    """Acts on a worker that has reached its turn limit, unless its handoff can be recovered."""
    if not (schedule.in_question(live.run, worker) or liveness.recover(live, worker, witness)):
        recovery.turn_limit(live, worker)


def start_failed(live: LiveRun, worker: Worker, reason: str) -> None:
    """Acts on a spawn that the client refused. One more is tried before the step fails."""
    live.learn(worker, {})
    live.record(Ended(worker.name))
    if worker.step != PROBE_STEP:
        recovery.retry_once(live, worker, f"{worker.name} could not be started: {one_line(reason, 200)}")


def hit_error(live: LiveRun, worker: Worker, error: str) -> None:
    """Acts on a failed request to the model, which has ended the worker's turn."""
    if worker.owes_handoff and _TURNED_AWAY.search(error):
        recovery.back_off(live, worker, error)
        return
    if worker.owes_handoff:
        recovery.api_error(live, worker, error)
    if not worker.teammate and not worker.needed:
        live.record(Ended(worker.name))
    elif not worker.needed and not worker.asked_to_leave:
        # It cannot reach the model, so it could not answer a handshake, and is in the middle of nothing.
        live.learn(worker, {"idle": True, "forced_out": not live.run.session.makes_team})


def unreachable(live: LiveRun, worker: Worker) -> None:
    """Replaces a worker to which a message could not be delivered. The new one's brief holds what was said."""
    live.record(Ended(worker.name))
    live.record(Respawned(worker.step, worker.name))
