"""Runs the engine's own steps: in a session each in a process of its own, by hand inside the caller's.

A job holds a lock on a file for as long as it lives, which tells it from another process with the same number.
"""

from __future__ import annotations

import contextlib
import fcntl
import importlib
import os
import signal
import subprocess
import sys
import threading
import traceback
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from beeteam.engine.referee import consent
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.run import schedule
from beeteam.run.events.proof import CommandRan, JobDone, JobLost, JobStarted
from beeteam.run.events.steps import Failed, Skipped
from beeteam.run.state import Run, RunStep
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

if TYPE_CHECKING:
    from beeteam.engine.actions.done import Done

_MAX_CRASHES = 3
# Not PYTHONPATH, which the project's own commands would inherit.
_ENTRY = "import sys; sys.path[0] = sys.argv.pop(1); from beeteam.engine.job_process import main; main(*sys.argv[1:])"


class JobFailure(NamedTuple):
    """Why a job came to no result."""

    reason: str


def tend(live: LiveRun) -> None:
    """Stops the jobs that are no longer wanted, notes those that have died, and starts those that are due."""
    stop_unwanted(live)
    _note_dead_jobs(live)
    _start_due_jobs(live)


def stop_unwanted(live: LiveRun) -> None:
    """Ends each job that its step no longer waits for, and withdraws what ended jobs have asked of the client."""
    run = live.run
    for path in (live.folder.path / "jobs").glob("*.lock"):
        pid = _pid_of_job(live.folder, path.stem)
        if pid and pid != os.getpid() and not _is_wanted(run.steps.get(path.stem), pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
    for command in list(run.client_commands.values()):
        is_running = command.step in run.steps and run.steps[command.step].state == "running"
        if not (is_running and _pid_of_job(live.folder, command.step)):
            live.record(CommandRan(command.id))


def _is_wanted(progress: RunStep | None, pid: int) -> bool:
    return progress is not None and progress.state in ("running", "done") and progress.pid == pid


def _note_dead_jobs(live: LiveRun) -> None:
    for step, progress in list(live.run.steps.items()):
        if progress.step.action and progress.state == "running" and not _pid_of_job(live.folder, step):
            live.record(JobLost(step))
            if progress.crashes >= _MAX_CRASHES:
                log = _file(live.folder, step, "log")
                live.record(Failed(step, f"its process died {_MAX_CRASHES} times. See {log}"))


def _start_due_jobs(live: LiveRun) -> None:
    while True:
        step = _next_job(live)
        if step is None:
            return
        with open(_file(live.folder, step, "lock"), "a+") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:  # An earlier job of this step is still on its way out.
                return
            if live.run.session.id:
                _launch(live, step, lock)
            else:
                _run_here(live, step, lock)


def _next_job(live: LiveRun) -> str | None:
    """Returns a step that can start. On the way, it asks about the commands of those that cannot."""
    run = live.run
    if _awaits_first_handoff(run):
        return None
    for step in schedule.due_jobs(run):
        commands = []
        if run.settings.can_ask:
            commands = _unapproved(live, step)
        if commands:
            live.ask(consent.question(commands, run.session, step))
        elif _is_rehearsal_without_suite(live, step):
            live.record(Skipped(step, "the suite is not allowed to run"))
            return _next_job(live)
        else:
            return step
    return None


def _awaits_first_handoff(run: Run) -> bool:
    """By hand, the first workers are not kept waiting: the engine begins with the first handoff."""
    if run.session.id or not schedule.due(run):
        return False
    return not any(
        progress.worker and progress.order and progress.state != "skipped" for progress in run.steps.values()
    )


def _is_rehearsal_without_suite(live: LiveRun, step: str) -> bool:
    suite = live.run.settings.proof.suite
    if live.run.steps[step].step.action != "rehearse" or suite is None:
        return False
    return not (live.run.may_run_code and consent.allowed(live, suite.run))


def _unapproved(live: LiveRun, step: str) -> list[str]:
    """Returns the commands of a step that the user has yet to be asked about.

    The client may ask about checks itself.
    """
    run = live.run
    spec = live.run.steps[step].step
    if spec.action != "checks" or not run.may_run_code:
        return []
    of_models = [claim.command for claim in run.lane_claims(spec.lane)]
    of_models += [progress.sweep.command for progress in run.lane_sweeps(spec.lane).values()]
    commands = []
    if not run.abilities.asks_client_for_permission:
        commands += [command for command in of_models if not consent.covers(live.folder, command)]
    if run.settings.proof.setup:
        commands.append(run.settings.proof.setup)
    if run.settings.proof.suite and any(progress.patch for progress in run.steps.values()):
        commands.append(run.settings.proof.suite.run)
    asked = {command for question in run.questions for command in question.commands}
    undecided = [command for command in dict.fromkeys(commands) if command not in run.declined]
    unapproved = [command for command in undecided if not consent.allowed(live, command)]
    unasked = [command for command in unapproved if command not in asked]
    return unasked or unapproved


def _launch(live: LiveRun, step: str, lock: IO[str]) -> None:
    arguments = [str(Path(__file__).parents[2]), str(live.root), live.run.name, step]
    with open(_file(live.folder, step, "log"), "ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-E", "-X", "utf8", "-c", _ENTRY, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # A long-lived driver would collect zombies.
    _write_pid(lock, process.pid)
    live.record(JobStarted(step, process.pid))


def _run_here(live: LiveRun, step: str, lock: IO[str]) -> None:
    _write_pid(lock, os.getpid())
    live.record(JobStarted(step, os.getpid()))
    with live.released():
        result = perform(live.folder, live.run, step)
    conclude(live, step, result)


def perform(folder: RunFolder, run: Run, step: str) -> Done | JobFailure:
    """Does the step's work, with the run unlocked. Returns what it found, or why it failed."""
    from beeteam.engine.referee.running import Referee
    from beeteam.errors import CannotRun

    try:
        action = importlib.import_module(f"beeteam.engine.actions.{run.steps[step].step.action}")
        done: Done = action.run(Referee(folder, run, step))
    except (Refusal, CannotRun, OSError) as error:
        return JobFailure(str(error))
    except Exception as error:  # A run fails closed, and keeps its handoffs.
        with open(_file(folder, step, "log"), "a", encoding="utf-8") as log:
            traceback.print_exc(file=log)
        return JobFailure(f"the engine crashed ({error!r}). Please report {_file(folder, step, 'log')}")
    return done


def conclude(live: LiveRun, step: str, result: Done | JobFailure) -> None:
    """Records the job's result, unless its step no longer waits for this process."""
    progress = live.run.steps.get(step)
    if not progress or (progress.state, progress.pid) != ("running", os.getpid()):
        return
    if isinstance(result, JobFailure):
        live.record(Failed(step, one_line(result.reason, 500)))
        return
    for file, value in (result.saved or {}).items():
        file.write(live.folder, value)
    with live.at_once():
        for event in result.events:
            live.record(event)
        live.record(JobDone(step, one_line(result.summary, 300), result.outcomes or {}, result.feedback or {}))


def _file(folder: RunFolder, step: str, kind: str) -> Path:
    (folder.path / "jobs").mkdir(exist_ok=True)
    return folder.path / "jobs" / f"{step}.{kind}"


def _write_pid(lock: IO[str], pid: int) -> None:
    lock.truncate(0)
    lock.write(str(pid))
    lock.flush()


def _pid_of_job(folder: RunFolder, step: str) -> int:
    """Returns the number of the process that runs the step, or 0 if none does."""
    with open(_file(folder, step, "lock"), "a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            return int(lock.read() or 0)
    return 0
