"""Gives a step its disposable copy of the project, and takes it away when no one needs it."""

from __future__ import annotations

import dataclasses
import shutil
from pathlib import Path

from beeteam.copies import pool as copies
from beeteam.engine.referee.running import Referee
from beeteam.engine.states import States, write_file
from beeteam.engine.transaction import LiveRun
from beeteam.errors import CannotRun, Refusal
from beeteam.run import repeats, schedule
from beeteam.run.claims import WorkCopy
from beeteam.run.events.proof import CopyMade
from beeteam.run.events.steps import Failed
from beeteam.run.events.user import Say
from beeteam.run.state import RunStep
from beeteam.store.runs import RunFolder
from beeteam.text import one_line


def place(folder: RunFolder, step: str, suffix: str = "") -> Path:
    return copies.worker_place(folder.root, folder.name, step + suffix)


def take(states: States, step: str) -> str:
    """Returns a snapshot of what the step's worker has left in its copy."""
    return copies.take(states.snapshots, place(states.folder, step))


def provide(live: LiveRun) -> None:
    """Makes the copies of the steps that are about to start. By hand, any that is ready may be."""
    run = live.run
    ready = schedule.due(run) if run.session.id else [s for s in run.steps if schedule.step_state(run, s) == "ready"]
    for step in ready:
        progress = run.steps[step]
        if progress.step.copy and not (progress.copy and (not progress.copy.path or Path(progress.copy.path).is_dir())):
            _make(live, progress)
    for step, progress in run.steps.items():
        if progress.sent_back and not progress.settled:
            lay_frozen_checks(live, step)


def _make(live: LiveRun, progress: RunStep) -> None:
    states, step = States(live.folder, live.run), progress.step
    try:
        subject = states.subject_of(step.id)
        before, after = subject.base, subject.candidate
        made = _copy(live, states, after or before, place(live.folder, step.id))
        other = _copy(live, states, before, place(live.folder, step.id, "@base")) if after else None
        prepared = copies.take(states.snapshots, place(live.folder, step.id)) if live.run.settings.proof.setup else ""
    except Refusal as error:
        if step.solves or step.blind or live.run.head:
            live.record(Failed(step.id, f"it could not be given a copy. {one_line(str(error), 400)}"))
        else:
            live.record(Say(f"{step.id} has no copy, and only reads the project. {error}"))
            live.record(CopyMade(step.id, WorkCopy("", "")))
        return
    shared = [str(copy.path / path) for copy in filter(None, [made, other]) for path in copy.shared]
    snapshot, basedir = after or before, str(other.path) if other else ""
    live.record(CopyMade(step.id, WorkCopy(str(made.path), snapshot, prepared or snapshot, shared, made.env, basedir)))
    if made.problem and not any(p.copy for p in live.run.steps.values() if p is not progress):
        live.record(Say(made.problem))
    lay_frozen_checks(live, step.id)


def _copy(live: LiveRun, states: States, snapshot: str, where: Path) -> copies.Copy:
    settings = live.run.settings.proof
    copy = copies.make(states.snapshots, snapshot, where, settings.share, setup=bool(settings.setup))
    try:
        Referee(live.folder, live.run).prepare(copy)
    except CannotRun as why:
        return dataclasses.replace(copy, problem=str(why))
    return copy


def lay_frozen_checks(live: LiveRun, step: str) -> None:
    """Puts the files of others' open checks into a solver's copy, so that it can run them. Its own files stay."""
    run, progress = live.run, live.run.steps[step]
    if not (progress.copy and progress.copy.path and progress.step.solves):
        return
    snapshots = States(live.folder, run).snapshots
    for claim in run.lane_claims(progress.step.lane):
        for path in claim.files if claim.step != step and claim.finding not in run.refuted else ():
            target, content = Path(progress.copy.path, path), snapshots.read(claim.source, path)
            now = target.read_bytes() if target.is_file() and not target.is_symlink() else None
            inside = target.resolve().is_relative_to(progress.copy.path)
            if content is not None and inside and now in (None, snapshots.read(claim.against, path)):
                write_file(target, content)


def clear_away(live: LiveRun) -> None:
    """Deletes the copies of steps that have ended and cannot come back."""
    run, home = live.run, place(live.folder, "any").parent
    needed = {
        place(live.folder, step, suffix)
        for step, progress in run.steps.items()
        if progress.copy and not run.result and (not progress.settled or repeats.may_come_back(run, progress))
        for suffix in ("", "@base")
    }
    for path in sorted(set(home.iterdir()) - needed) if home.is_dir() else ():
        copies.remove(path)
    if not needed:
        shutil.rmtree(home, ignore_errors=True)
