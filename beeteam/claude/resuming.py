"""Picks a run up again: in its own session, after a restart, or in another session."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.claude import processes
from beeteam.claude.lead import liveness
from beeteam.claude.lead.actions import ORDERS
from beeteam.engine.budget import count_lead_from_now, measure
from beeteam.engine.transaction import LiveRun, changing
from beeteam.errors import Refusal
from beeteam.guard import identity
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.guard.tokens import Meter
from beeteam.run import schedule
from beeteam.run.session import Session
from beeteam.run.state import Run
from beeteam.run.stored import dump
from beeteam.store import runs


def led_elsewhere(run: Run, session: str, pid: int) -> bool:
    """Whether another client, which is still running, leads it. After /clear the process is our own."""
    return run.session.id != session and run.session.pid != pid and processes.alive(run.session.pid)


def find(root: Path, session: str, pid: int, name: str) -> runs.RunFolder:
    """This session's run, else the latest that has lost its lead. Another session's must be named."""
    found = runs.open_runs(root)
    own = [folder for folder, run in found if run.session.id == session]
    if name:
        if own and own[0].name != name:
            raise Refusal(f"{own[0].name} is open in this session. End it first, with /team:cancel.")
        for folder, _ in found:
            if folder.name == name:
                return folder
        raise Refusal(f'No run named "{name[:80]}" is open. See: bee-team runs')
    free = [folder for folder, run in found if run.session.id and not led_elsewhere(run, session, pid)]
    if own or free:
        return (own or free)[-1]
    others = "".join(f" {folder.name} is not this session's; name it to take it over." for folder, _ in found)
    raise Refusal(f"No run is open in this session.{others}")


def greet(event: HookEvent) -> Reply:
    """At SessionStart. A session that does not lead a run gets one line about it, and nothing else."""
    pid, unfinished = processes.client_pid(), []
    for caller in identity.open_runs(event):
        folder = runs.RunFolder(Path(caller.root), caller.rules["run"])
        run = folder.read()
        if not run.session.id or led_elsewhere(run, event.session, pid):
            continue
        with changing(folder) as live:
            if run.session.id == event.session and event.text("source") == "compact":
                live.record("seated", seat=dump(run.session))
                return specific(event, additionalContext=ORDERS)
            if (
                run.result and run.session.pid != pid
            ):  # Only its workers' leaving was left, and they died with the client.
                live.record("closed")
            elif not run.result:
                unfinished.append(run.name)
                if run.session.id == event.session and not run.paused:
                    live.record("paused", reason="its session ended", quietly=True)
    if not unfinished:
        return Reply()
    return Reply(
        {"systemMessage": f"bee-team: {unfinished[-1]} is unfinished. /team:resume goes on, /team:cancel ends it."}
    )


def take_over(live: LiveRun, lead: Session) -> None:
    """Workers of another process died with it, or are out of this lead's reach."""
    run = live.run
    same_process = run.session.pid == lead.pid
    if same_process:
        lead = dataclasses.replace(run.session, id=lead.id, transcript=lead.transcript)
    paused = run.state == "paused" or run.session.id != lead.id
    live.record("seated", seat=dump(lead))
    if paused:
        count_lead_from_now(live)
    for worker in schedule.present(run):
        if not worker.confirmed:
            live.record("spawn_lost", worker=worker.name)
        elif not same_process:
            live.record("ended", worker=worker.name)
    if run.probe and not same_process:
        live.record("probe_judged")
    for worker in liveness.at_work(live):
        if (
            not liveness.recover(live, worker)
            and worker.ended
            and not (worker.parked and schedule.in_question(run, worker))
        ):
            live.record("respawned", step=worker.step, worker=worker.name, unasked=False)


def go_on(live: LiveRun, budget: int) -> None:
    from beeteam.engine.handoff import check_again  # loads pydantic, which SessionStart does without

    spent, budget = measure(live.folder, live.run).tokens, budget or live.run.settings.budget
    if spent >= budget and not schedule.all_settled(live.run):
        raise Refusal(
            f"{spent:,} tokens are spent, of a budget of {budget:,}. Raise it: /team:resume --budget {2 * spent}"
        )
    if budget > live.run.settings.budget:
        with Meter(str(live.folder.path)) as meter:
            meter.forget_warnings()
    live.record("configured", settings={"budget": budget})
    live.record("resumed")
    check_again(live)
