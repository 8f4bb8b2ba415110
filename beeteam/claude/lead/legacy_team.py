"""The client's team folders."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from beeteam.claude.lead.actions import Action, call
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply
from beeteam.names import LEAD
from beeteam.run import schedule
from beeteam.run.events.lead import TeamChanged
from beeteam.run.state import Run
from beeteam.store import files


def client_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def teammates(session: str) -> list[str]:
    """The members of this session's team. The folder outlives them, so alone it means nothing."""
    names = []
    for path in sorted(client_home().glob("teams/*/config.json")):
        try:
            team = files.read_json(path) or {}
        except ValueError:  # The client is writing it.
            continue
        # /clear gives the session a new id, and keeps its process and its team.
        pid, own_pid = str(team.get("leadProcess", {}).get("pid", "")), os.environ.get("CLAUDE_PID", "")
        if team.get("leadSessionId") == session or (pid and pid == own_pid):
            names += [member["name"] for member in team.get("members", []) if member["name"] != LEAD]
    return names


def changes(run: Run) -> list[Action]:
    """A client that has TeamCreate makes the team under the run's name, and deletes it at the end."""
    if not run.result and run.session.makes_team and not run.lead.team and (run.probe or not run.held):
        return [call("TeamCreate", team_name=run.name)]
    # Members stay listed until the lead has read their goodbye, which then wakes it.
    if run.result and lingers(run) and not schedule.present(run) and not teammates(run.session.id):
        return [call("TeamDelete")]
    return []


def lingers(run: Run) -> bool:
    """Whether the team is still to be deleted. It cannot be while the user keeps one of its members."""
    return run.lead.team == "made" and not any(worker.state == "left" for worker in run.workers.values())


def after_change(live: LiveRun, event: HookEvent) -> Reply:
    """The folder is the proof: TeamDelete reports its failure as an ordinary result."""
    if (client_home() / "teams" / live.run.name / "config.json").exists():
        live.record(TeamChanged("made"))
    elif live.run.lead.team:
        live.record(TeamChanged("deleted"))
    return Reply()


def sweep(run: Run) -> None:
    """A worker's last notice can bring back the inboxes of a team that is deleted."""
    folder = client_home() / "teams" / run.name
    if run.lead.team == "deleted" and not (folder / "config.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
