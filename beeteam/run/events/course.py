"""Events of the run as a whole."""

from __future__ import annotations

import dataclasses

from beeteam.run.events.registry import reducer
from beeteam.run.events.workers import probe_judged
from beeteam.run.session import Session
from beeteam.run.state import Event, Run
from beeteam.run.stored import load


@reducer
def configured(run: Run, event: Event) -> None:
    run.settings = dataclasses.replace(run.settings, **event["settings"])


@reducer
def seated(run: Run, event: Event) -> None:
    old, run.session = run.session, load(Session, event["seat"])
    if run.session.transcript not in run.lead_transcripts:
        run.lead_transcripts.append(run.session.transcript)
    run.lead.tools_loaded = []
    if (old.id, old.pid) != (run.session.id, run.session.pid):
        run.lead.tasks, run.lead.tasks_offered, run.lead.tasks_off = {}, False, False
    if old.pid != run.session.pid:
        run.lead.team = ""
    for progress in run.steps.values():
        if progress.state == "waiting" and progress.worker in run.session.taken:
            progress.worker = run.free_name(progress.step.role)


@reducer
def team(run: Run, event: Event) -> None:
    if run.lead.team != event["state"]:
        run.lead.team, run.lead.repeats = event["state"], 0


@reducer
def budget_spent(run: Run, event: Event) -> None:
    run.over_budget = True


@reducer
def paused(run: Run, event: Event) -> None:
    run.paused = event["reason"]
    if not event.get("quietly"):
        run.lead.notes.append(event["reason"])


@reducer
def resumed(run: Run, event: Event) -> None:
    run.paused, run.over_budget, run.lead.repeats, run.lead.user_turn = "", False, 0, False


@reducer
def cancelled(run: Run, event: Event) -> None:
    run.cancelled = not run.result or run.cancelled
    run.questions = []
    probe_judged(run, event)
    run.paused, run.lead.repeats = "", 0


@reducer
def finished(run: Run, event: Event) -> None:
    run.result, run.ended = event["result"], event["at"]
    run.paused, run.lead.repeats = "", 0


@reducer
def closed(run: Run, event: Event) -> None:
    run.closed = True
