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
    description = "Hands off your step's result, and ends your turn. If it is refused, mend it and call again."
    return {
        "name": "handoff",
        "description": description,
        "inputSchema": contract.schema(run, step),
        "isDeferred": False,
    }


def with_own_type(run: Run, start: StartWorker, brief: str) -> Message:
    """The order for a worker whose type is made from its role."""
    role = start.role
    agent = {
        "name": start.worker,
        "description": f"Step {start.step} of {run.name}",
        "prompt": _SYSTEM_PROMPT,
        **_tools(role),
        **_given(
            model=role.model_id or role.model,
            effort=role.effort,
            maxTurns=role.max_turns,
            skills=[_SKILLS.get(skill, skill) for skill in role.skills] if run.settings.skills == "loaded" else [],
        ),
    }
    spawn = _spawn(run, start, brief, start.worker)
    return {"worker": start.worker, "agent": agent, "tool": handoff_tool(run, start.step), "spawn": spawn}


def with_shipped_type(run: Run, start: StartWorker, brief: str) -> Message:
    """The order for the probe, or for a teammate in a terminal pane, whose process knows only the types in agents/."""
    model = _given(model=start.role.model_id or start.role.model)
    return {"worker": start.worker, "spawn": {**_spawn(run, start, brief, start.kind), **model}}


def not_applied(role: Role, *, teammate: bool, own_type: bool) -> list[str]:
    """The role's fields that the client ignores for such a worker."""
    ignored = {"effort": role.effort and not own_type, "maxTurns": role.max_turns and teammate}
    return [field for field, is_ignored in ignored.items() if is_ignored]


def _spawn(run: Run, start: StartWorker, brief: str, kind: str) -> Message:
    # Where teams are on, a name is what makes a spawn a teammate.
    name = start.worker if run.session.named_spawns else ""
    more = _given(name=name, cwd=start.cwd)
    return {"subagentType": AGENT_TYPE_PREFIX + kind, "description": start.label, "prompt": brief, **more}


def _tools(role: Role) -> Message:
    """Whole tools only. The guard holds a worker to the patterns in its role's rules."""
    withheld = [rule for rule in role.disallowed if "(" not in rule]
    tools: Message = {"disallowedTools": [*withheld, "AskUserQuestion", *([] if role.subagents else ["Agent"])]}
    if role.tools is not None:
        named = [rule.partition("(")[0] for rule in role.tools]
        tools["tools"] = list(dict.fromkeys([*named, *(["Agent"] if role.subagents else []), MODULE_HANDOFF_TOOL]))
    return tools


def _given(**fields: object) -> Message:
    return {name: value for name, value in fields.items() if value}
