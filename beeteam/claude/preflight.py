"""Tests the conditions for a run, in their order. The first that fails stops it, and names the remedy."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from beeteam.claude import client, team_folders
from beeteam.engine.starting import opening
from beeteam.engine.starting.cost import Cost, question_about_cost
from beeteam.engine.starting.opening import Proposal
from beeteam.engine.starting.request import Request
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.health.client_settings import ClientSettings
from beeteam.names import PROBE_PREFIX
from beeteam.repo import project
from beeteam.run.message import IDLE_HOOK, TASK_HOOK
from beeteam.run.session import Session
from beeteam.store import config as stored
from beeteam.store.config import Config


@dataclass(frozen=True)
class Clearance:
    session: Session
    team_forgone: str | None  # why an autonomous run goes without the team that it would have had


def can_ask(root: Path) -> bool:
    """Tells whether a user is there to answer a question."""
    return not client.detect().headless and not project.is_autonomous(root)


def clear(typed: HookEvent, proposal: Proposal) -> Clearance:
    """Returns the session in which the run may start, on teammates or on subagents. Raises Refusal otherwise."""
    root = proposal.root
    request = proposal.request
    config = proposal.config
    host = client.detect()
    why_not = why_no_team(root, host, config, request.no_team) or _why_not_worth_it(config, proposal.cost)
    check_permissions(typed, config)
    question_about_cost(root, proposal.cost, request, config, can_ask=proposal.can_ask)
    forgone = None
    if why_not is None:
        forgone = _why_no_autonomous_team(root, config, proposal.cost, request)
        why_not = forgone
    opening.refuse_second_run(root, typed.session)
    members = team_folders.teammates(typed.session)
    if why_not is None:
        _refuse_second_team(members)
        _refuse_lack_of_skills(config, proposal.can_ask)
    return Clearance(session_for(typed, host, why_not, members), forgone)


def _team_hooks(typed: HookEvent, host: client.Client, *, teammates: bool) -> list[str]:
    """Returns the hooks that a handoff waits for. Under the lead that costs requests, so only set hooks count."""
    fires = {IDLE_HOOK: teammates, TASK_HOOK: host.task_tools}
    hooks = [hook for hook in fires if fires[hook]]
    if typed.text("driver") == "module":
        return hooks
    settings = ClientSettings(Path(os.environ.get("CLAUDE_PROJECT_DIR") or typed.text("cwd")))
    return [hook for hook in hooks if settings.has_hook(hook)]


def session_for(typed: HookEvent, host: client.Client, why_not: str | None, taken: list[str]) -> Session:
    """Describes the session for a run. With `why_not`, the reason against a team, it uses subagents."""
    has_team = why_not is None
    agent_limit = 0
    if not has_team:
        agent_limit = typed.fields.get("agent_limit", host.agent_limit)
    return Session(
        id=typed.session,
        transcript=typed.text("transcript_path"),
        backend="teammates" if has_team else "subagents",
        headless=host.headless,
        named_spawns=has_team or not host.forms_teams,
        task_tools=host.task_tools,
        makes_team=has_team and host.before(client.FIRST_WITHOUT_TEAM_CREATE),
        pid=typed.fields.get("pid", 0),
        why=why_not or "",
        taken=taken,
        driver="module" if typed.text("driver") == "module" else "lead",
        hooks=_team_hooks(typed, host, teammates=has_team),
        agent_limit=agent_limit,
        sandbox_folder=typed.text("sandbox_folder"),
    )


def why_no_team(root: Path, host: client.Client, config: Config, no_team: bool) -> str | None:
    """Returns why the run gets subagents, or None if it can have teammates. Refuses if teams are declined."""
    if no_team:
        return "you gave --no-team"
    if host.headless:
        return "a headless session has no teams"
    if config.teams.status == "declined" and host.teams_flag:
        raise Refusal(
            "Agent teams are declined in this project. "
            "Enable them with /team:update, or add --no-team to use subagents."
        )
    if host.before(client.FIRST_WITH_TEAMS) or config.teams.status == "unavailable":
        if config.teams.status == "enabled":
            stored.update(root, status="unavailable")
        return "agent teams are unavailable: they need Claude Code 2.1.32 or later, and then /team:update"
    if not host.teams_flag:
        return f"teammates need Claude Code started with {client.TEAMS_FLAG}=1"
    if config.teams.auto_decision == "never-prefer":
        return "agent_teams.auto_decision is never-prefer"
    return None


def _why_not_worth_it(config: Config, cost: Cost) -> str | None:
    if cost.size < 2 or (config.teams.auto_decision == "smart" and not cost.parallel):
        return "no two steps can run together"
    return None


def check_permissions(typed: HookEvent, config: Config) -> None:
    """Raises Refusal if the session bypasses permissions, unless the config allows that."""
    if typed.text("permission_mode") == "bypassPermissions" and config.teams.block_if_dangerous_perms:
        raise Refusal(
            "Nothing was spawned: permissions are bypassed in this session, and every worker would inherit that. "
            "Use another permission mode, or set agent_teams.block_if_dangerous_perms to false in .bee/config.json."
        )


def _why_no_autonomous_team(root: Path, config: Config, cost: Cost, request: Request) -> str | None:
    if not project.is_autonomous(root):
        return None
    if cost.too_high and not request.accept_cost:
        return f"this is an autonomous run, and {cost}"
    if not config.teams.allow_in_auto_mode:
        return "this is an autonomous run, and agent_teams.allow_in_auto_mode is false"
    if project.autonomous_team_used(root):
        return "this autonomous run has had its one team"
    return None


def _refuse_second_team(members: list[str]) -> None:
    others = [name for name in members if not name.startswith(PROBE_PREFIX)]
    if others:
        them = "those teammates" if len(others) > 1 else "that teammate"
        raise Refusal(
            f"This session has a team already: {', '.join(others)}. Tell Claude to shut down "
            f"{them} and try again, or add --no-team."
        )


def _refuse_lack_of_skills(config: Config, can_ask: bool) -> None:
    if config.teams.skill_injection == "broken" and config.teams.skill_bridge_method == "none" and not can_ask:
        raise Refusal(
            "Teammates would work without the skills, and no one can be asked whether to go on. Add --no-team, or "
            'set agent_teams.skill_bridge_method to "inline" in .bee/config.json.'
        )
