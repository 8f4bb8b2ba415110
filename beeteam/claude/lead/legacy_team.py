"""Clients before 2.1.178 need `TeamCreate` before a teammate can be spawned, and `TeamDelete` afterwards."""

from __future__ import annotations

import shutil

from beeteam.claude.lead.actions import Action, call
from beeteam.claude.team_folders import client_home, teammates
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply
from beeteam.run import schedule
from beeteam.run.events.lead import TeamChanged
from beeteam.run.state import Run


def changes(run: Run) -> list[Action]:
    """Returns the call that makes the team under the run's name, or deletes it at the end, if one is due."""
    if not run.result and run.session.makes_team and not run.lead.team and (run.probe or not run.is_blocked):
        return [call("TeamCreate", team_name=run.name)]
    # Members stay listed until the lead has read their goodbye, which then wakes it.
    if run.result and lingers(run) and not schedule.present(run) and not teammates(run.session.id):
        return [call("TeamDelete")]
    return []


def lingers(run: Run) -> bool:
    """Tells whether the team is still to be deleted. It cannot be while the user keeps one of its members."""
    return run.lead.team == "made" and not any(worker.state == "left" for worker in run.workers.values())


def after_change(live: LiveRun, event: HookEvent) -> Reply:
    """Looks whether the team's folder exists, since TeamDelete reports a failure as an ordinary result."""
    if (client_home() / "teams" / live.run.name / "config.json").exists():
        live.record(TeamChanged("made"))
    elif live.run.lead.team:
        live.record(TeamChanged("deleted"))
    return Reply()


def sweep(run: Run) -> None:
    """Removes the inboxes that a worker's last notice can create again after its team was deleted."""
    folder = client_home() / "teams" / run.name
    if run.lead.team == "deleted" and not (folder / "config.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
