"""Drives a run for as long as it is this session's. Hooks and other commands change it too, so its log is watched."""

from __future__ import annotations

import contextlib
import fcntl
import threading
import time
from collections.abc import Iterator

from beeteam.claude.exit_codes import INCOMPLETE
from beeteam.claude.module import view
from beeteam.claude.module.channel import Channel
from beeteam.claude.module.driver import ModuleDriver
from beeteam.claude.module.screen import Screen
from beeteam.claude.skills import probe
from beeteam.claude.slash import start
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing
from beeteam.guard.event import HookEvent
from beeteam.run import schedule
from beeteam.run.state import Run
from beeteam.store import runs
from beeteam.store.runs import RunFolder

_WATCH_SECONDS = 0.05  # between looks at the log
_TICK_SECONDS = 1.0  # between looks at the client's agents and the engine's timers
_FRAME_SECONDS = 0.5


def is_own(run: Run, session: HookEvent) -> bool:
    """Tells whether this client's module drives the run. It goes by process, since /clear changes the session's id."""
    return run.driver == "module" and run.session.pid == session.fields["pid"]


def drive(channel: Channel, folder: RunFolder, session: HookEvent, screen: Screen) -> None:
    """Drives the run and any that follow it. It returns at once if another process of this session does."""
    following = [folder]
    while following:
        with _claim(following[-1], session) as is_claimed:
            if not is_claimed:
                return
            run = _drive_one(channel, following[-1], session, screen)
        if not run.closed:
            return
        now = HookEvent({**session.fields, "session_id": run.session.id, "transcript_path": run.session.transcript})
        for text in start.start_waiting(folder.root, now, run).told:
            screen.tell(text)
        following = [next_folder for next_folder, other in runs.open_runs(folder.root) if is_own(other, session)]


@contextlib.contextmanager
def _claim(folder: RunFolder, session: HookEvent) -> Iterator[bool]:
    """Gives whether this process got the lock for driving. The system frees it when its holder dies, as in a reload."""
    with (folder.path / f"driver-{session.fields['pid']}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def _drive_one(channel: Channel, folder: RunFolder, session: HookEvent, screen: Screen) -> Run:
    driver = ModuleDriver(channel, folder, session, screen)
    with changing(folder) as live:  # The first line does not wait for what the engine may have to run first.
        probe.judge_if_answered(live)
        lifecycle.announce(live)
        driver.carry_out(live, [])
    if live.run.questions and not live.run.announced:
        screen.tell("Nothing starts until you have answered.")
    channel.order("drive", workers=list(live.run.workers))
    driver.flush()
    if screen.headless:
        return _follow(channel, folder, session, screen, driver)
    with _drawing(channel, folder, driver, screen):
        screen.answer()
        return _follow(channel, folder, session, screen, driver)


def _follow(channel: Channel, folder: RunFolder, session: HookEvent, screen: Screen, driver: ModuleDriver) -> Run:
    log_size = 0
    next_tick = 0.0
    while True:
        report = channel.receive(_WATCH_SECONDS if log_size else 0)
        if time.monotonic() > next_tick:
            next_tick = time.monotonic() + _TICK_SECONDS
            driver.look_at_agents()
        elif not report and log_size == folder.log.stat().st_size:
            continue
        log_size = folder.log.stat().st_size
        with changing(folder) as live:
            if not is_own(live.run, session):
                return live.run
            while report:
                driver.hear(live, report)
                report = channel.receive(0)
            probe.judge_if_answered(live)
            lifecycle.drive(live, driver)
        driver.flush()
        if live.run.closed:
            return live.run
        if screen.headless and _needs_user(live.run):
            screen.exit_code = INCOMPLETE
            return live.run


def _needs_user(run: Run) -> bool:
    """Tells whether the run has come to a stop that only /team:resume can end."""
    at_work = any(worker.state == "working" for worker in schedule.present(run))
    return bool(run.paused or run.over_budget) and not (at_work or run.result)


@contextlib.contextmanager
def _drawing(channel: Channel, folder: RunFolder, driver: ModuleDriver, screen: Screen) -> Iterator[None]:
    """The view has a thread of its own, so that its clock goes on while the engine runs a test suite."""
    over = threading.Event()

    def draw() -> None:
        run = folder.read()
        channel.order("view", view=view.view(folder, run, driver.activities, screen.costs.of(run)))

    def redraw() -> None:
        while not over.wait(_FRAME_SECONDS):
            draw()

    draw()
    channel.in_background(redraw)
    try:
        yield
    finally:
        over.set()
