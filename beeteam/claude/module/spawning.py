"""What the client is told about a worker: its agent type, its handoff tool and its spawn."""

from __future__ import annotations

from beeteam.claude.module.channel import Message
from beeteam.engine.effects import StartWorker
from beeteam.engine.handoffs import contract
from beeteam.guard.identity import AGENT_TYPE_PREFIX
from beeteam.names import MODULE_HANDOFF_TOOL
from beeteam.run.role import Role
from beeteam.run.state import Run

_SKILLS = {"core": "team:core", "review": "team:review-standards", "audit": "team:audit-standards"}
_SYSTEM_PROMPT = "You are one specialist in a bee-team run. Your brief gives your role, your step and how to hand off."


def handoff_tool(run: Run, step: str) -> Message:
    """Returns the definition of the tool with which the step's worker hands off."""
    description = "Hands off your step's result, and ends your turn. If it is refused, mend it and call again."
    return {
        "name": "handoff",
        "description": description,
        "inputSchema": contract.schema(run, step),
        "isDeferred": False,
    }


def with_own_type(run: Run, start: StartWorker, brief: str) -> Message:
    """Returns the order for a worker whose type is made from its role."""
    role = start.role
    skills = []
    if run.settings.skills == "loaded":
        skills = [_SKILLS.get(skill, skill) for skill in role.skills]
    agent = {
        "name": start.worker,
        "description": f"Step {start.step} of {run.name}",
        "prompt": _SYSTEM_PROMPT,
        **_tools(role),
        **_without_empty(model=role.model_id or role.model, effort=role.effort, maxTurns=role.max_turns, skills=skills),
    }
    spawn = _spawn(run, start, brief, start.worker)
    return {"worker": start.worker, "agent": agent, "tool": handoff_tool(run, start.step), "spawn": spawn}


def with_shipped_type(run: Run, start: StartWorker, brief: str) -> Message:
    """Returns the order for the probe, or for a teammate in a pane, which knows only the types in agents/."""
    model = _without_empty(model=start.role.model_id or start.role.model)
    return {"worker": start.worker, "spawn": {**_spawn(run, start, brief, start.kind), **model}}


def not_applied(role: Role, *, teammate: bool, own_type: bool) -> list[str]:
    """Returns the role's fields that the client ignores for such a worker."""
    ignored = {"effort": role.effort and not own_type, "maxTurns": role.max_turns and teammate}
    return [field for field, is_ignored in ignored.items() if is_ignored]


def _spawn(run: Run, start: StartWorker, brief: str, kind: str) -> Message:
    # Where teams are on, a name is what makes a spawn a teammate.
    name = start.worker if run.session.named_spawns else ""
    more = _without_empty(name=name, cwd=start.cwd)
    return {"subagentType": AGENT_TYPE_PREFIX + kind, "description": start.label, "prompt": brief, **more}


def _tools(role: Role) -> Message:
    """Returns the role's rules as whole tools. The guard holds a worker to the patterns in them."""
    withheld = [rule for rule in role.disallowed if "(" not in rule]
    withheld.append("AskUserQuestion")
    if not role.subagents:
        withheld.append("Agent")
    if role.tools is None:
        return {"disallowedTools": withheld}
    allowed = [rule.partition("(")[0] for rule in role.tools]
    if role.subagents:
        allowed.append("Agent")
    allowed.append(MODULE_HANDOFF_TOOL)
    return {"disallowedTools": withheld, "tools": list(dict.fromkeys(allowed))}


def _without_empty(**fields: object) -> Message:
    return {name: value for name, value in fields.items() if value}
