"""The warnings about members' tools and skills: tool-overlap and role-coherence."""

from __future__ import annotations

from beeteam.catalog.draft import Draft
from beeteam.run.role import Role

_WRITING = {"Write", "Edit", "MultiEdit", "NotebookEdit"}


def tool_overlap(draft: Draft) -> None:
    if draft.settings.get("read_only"):
        return
    shared: dict[tuple[str, ...], list[str]] = {}
    for tool in ("Write", "Edit", "Bash"):
        holders = tuple(name for name, listed in draft.roles.items() if _has(listed.role, tool))
        if len(holders) > 1:
            shared.setdefault(holders, []).append(tool)
    for holders, tools in shared.items():
        draft.warn(
            "tool-overlap",
            draft.roles[holders[1]].at,
            f"{', '.join(holders)} share {', '.join(tools)}, so they can change the same files.",
            "Narrow their tools, give each its own files with owns, or set read_only: true.",
        )


def _has(role: Role, tool: str) -> bool:
    """Bash that is held to named commands does not count. Write and Edit count in any scope."""
    if tool in (*role.disallowed, *role.permission.get("deny", [])):
        return False
    return role.tools is None or any(tool == (rule if tool == "Bash" else _tool(rule)) for rule in role.tools)


def _tool(rule: str) -> str:
    return rule.partition("(")[0]


def role_coherence(draft: Draft) -> None:
    for name, listed in draft.roles.items():
        role = listed.role
        if listed.specialist and not role.skills:
            remedy = "Name skills in its role's file, or make it a worker."
            draft.warn("role-coherence", listed.at, f'the specialist "{name}" has no skills.', remedy)
        tools = {_tool(rule) for rule in role.tools or []} - set(role.disallowed)
        if listed.coordinates and tools and tools <= _WRITING:
            cause = f'the coordinator "{name}" can only write, so it cannot look at what it plans.'
            draft.warn("role-coherence", listed.at, cause, "Give its role Read, Grep and Glob.")
