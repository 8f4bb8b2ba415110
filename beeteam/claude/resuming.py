"""Picks a run up again: in its own session, after a restart, or in another session."""

from __future__ import annotations

from pathlib import Path

from beeteam.claude import processes
from beeteam.claude.lead.actions import ORDERS
from beeteam.engine import lifecycle
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard import identity
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.run.events.course import SessionChanged
from beeteam.run.state import Run
from beeteam.store import runs


def led_elsewhere(run: Run, session: str, pid: int) -> bool:
    """Tells whether another running client leads the run. /clear gives a new session id, but keeps the process."""
    return run.session.id != session and run.session.pid != pid and processes.alive(run.session.pid)


def find(root: Path, session: str, pid: int, name: str) -> runs.RunFolder:
    """Returns this session's run, else the latest that has lost its lead. Another session's run must be named."""
    # A run whose marker was deleted is not among the open ones, and must still be found to be resumed or cancelled.
    unfinished = runs.open_runs(root)
    if not unfinished:
        unfinished = [(folder, run) for folder, run in runs.readable(runs.all_runs(root)) if not run.result]
    ours = [folder for folder, run in unfinished if run.session.id == session]
    if name:
        if ours and ours[0].name != name:
            raise Refusal(f"{ours[0].name} is open in this session. End it first, with /team:cancel.")
        for folder, _ in unfinished:
            if folder.name == name:
                return folder
        raise Refusal(f'No run named "{name[:80]}" is open. See: bee-team runs')
    leaderless = [folder for folder, run in unfinished if run.session.id and not led_elsewhere(run, session, pid)]
    if ours:
        return ours[-1]
    if leaderless:
        return leaderless[-1]
    others = "".join(f" {folder.name} is not this session's; name it to take it over." for folder, _ in unfinished)
    raise Refusal(f"No run is open in this session.{others}")


def greet(event: HookEvent) -> Reply:
    """Answers SessionStart. A session that does not lead a run gets one line about it, and nothing else."""
    pid = processes.client_pid()
    unfinished = []
    folders = [runs.RunFolder(Path(caller.root), caller.rules["run"]) for caller in identity.open_runs(event)]
    for folder, run in runs.readable(folders):
        if not run.session.id or led_elsewhere(run, event.session, pid):
            continue
        with changing(folder) as live:
            if run.session.id == event.session and event.text("source") == "compact":
                live.record(SessionChanged(run.session))
                return specific(event, additionalContext=ORDERS) if run.driver == "lead" else Reply()
            if run.result and run.session.pid != pid:  # It waited only for workers, who died with their client.
                lifecycle.close(live)
            elif not run.result:
                unfinished.append(run.name)
                if run.session.id == event.session and not run.paused:
                    lifecycle.pause(live, "its session ended", quietly=True)
    if not unfinished:
        return Reply()
    return Reply(
        {"systemMessage": f"bee-team: {unfinished[-1]} is unfinished. /team:resume goes on, /team:cancel ends it."}
    )
