"""Finds workers that have died or gone silent."""

from __future__ import annotations

import os

from beeteam.engine.driver import Witness
from beeteam.engine.supervision import recovery, shutdown
from beeteam.engine.transaction import LiveRun
from beeteam.run import schedule
from beeteam.run.events.workers import Ended, ProbeAnswered, Respawned
from beeteam.run.worker import Worker
from beeteam.store import side_files


def watch(live: LiveRun, witness: Witness) -> None:
    """Acts on each worker that has died, has gone silent, or has not left in time."""
    run = live.run
    for worker in schedule.present(run):
        if 0 < schedule.leave_deadline(run, worker) < live.now():
            shutdown.stays(live, worker)
    for worker in schedule.at_work(run):
        if not schedule.in_question(run, worker):
            _watch_worker(live, worker, witness)


def check_probe(live: LiveRun) -> None:
    """Counts the probe as unanswered once it is gone or out of time."""
    run = live.run
    deadline = schedule.probe_deadline(live.run)
    if run.probe and deadline and (live.now() > deadline or not run.workers[run.probe.name].present):
        live.record(ProbeAnswered(""))


def _watch_worker(live: LiveRun, worker: Worker, witness: Witness) -> None:
    if worker.state == "lost" and worker.mail:
        live.record(Respawned(worker.step, worker.name))
    elif worker.state == "lost":
        if not recover(live, worker, witness):
            recovery.gone(live, worker)
    elif worker.state == "working" and not worker.awaits_permission and live.run.session.id:
        signs = [os.path.getmtime(path) for path in worker.transcripts if os.path.exists(path)]
        quiet = live.now() - max(worker.spawned, worker.heard_of, *signs)
        if quiet > live.run.settings.silence_seconds and not recover(live, worker, witness):
            recovery.silent(live, worker, quiet)


def replace_lost(live: LiveRun, witness: Witness) -> None:
    """Replaces the workers that died with the session of a resumed run, with no question to the user."""
    for worker in schedule.at_work(live.run):
        if not recover(live, worker, witness) and worker.state == "lost" and not _awaits_answer(live, worker):
            live.record(Respawned(worker.step, worker.name))


def _awaits_answer(live: LiveRun, worker: Worker) -> bool:
    return any(question.worker == worker.name and question.kind != "lost" for question in live.run.questions)


def recover(live: LiveRun, worker: Worker, witness: Witness) -> bool:
    """Takes a handoff that no hook stored, as when one was killed. Returns whether the worker's work is over."""
    text = witness.unstored_handoff(worker)
    if text and not was_accepted(live, worker, text):
        from beeteam.engine.handoffs import handoff  # loads pydantic

        handoff.recover(live, worker.step, text)
    if not worker.needed and not worker.teammate:
        live.record(Ended(worker.name))
    return not worker.needed or live.run.steps[worker.step].settled


def was_accepted(live: LiveRun, worker: Worker, text: str) -> bool:
    """Says whether the text is the worker's last accepted handoff.

    A worker that goes on after a handoff still has that one in its transcript, and it must not count twice.
    """
    return side_files.ACCEPTED_REPLY.of(worker.name).read(live.folder) == text
