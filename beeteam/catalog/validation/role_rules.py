"""The warnings about roles' tools and skills: tool-overlap and role-coherence."""

from __future__ import annotations

from beeteam.catalog.assembly.draft import Draft
from beeteam.catalog.fields.tools import name_of
from beeteam.catalog.syntax.json_document import JsonDocument
from beeteam.names import WRITING_TOOLS
from beeteam.run.role import Role


def tool_overlap(draft: Draft) -> None:
    """Warns of roles that can change the same files, since nothing keeps their work apart."""
    if draft.settings.get("read_only"):
        return
    unconfined = {name: listed.role for name, listed in draft.roles.items() if not _kept_apart(draft, name)}
    shared: dict[tuple[str, ...], list[str]] = {}
    for tool in ("Write", "Edit", "Bash"):
        holders = tuple(name for name, role in unconfined.items() if _has(role, tool))
        if len(holders) > 1:
            shared.setdefault(holders, []).append(tool)
    for holders, names in shared.items():
        cause = f"{', '.join(holders)} share {', '.join(names)}, so they can change the same files."
        draft.warn("tool-overlap", draft.roles[holders[1]].at, cause, _overlap_remedy(draft))


def _kept_apart(draft: Draft, role: str) -> bool:
    """Returns whether every step that the role may do works in a copy, a scratch folder or its own files."""
    steps = [step for step in draft.steps if step.role == role or (step.each and not step.over and not step.role)]
    return bool(steps) and all(step.copy or step.scratch or step.owns for step in steps)


def _overlap_remedy(draft: Draft) -> str:
    if isinstance(draft.document, JsonDocument):
        return 'Leave these out of the "tools" of each member that only reads.'
    for_steps = "" if draft.topology else " give their steps owns,"
    return f"Narrow the tools in their roles' files,{for_steps} or set copy: true or read_only: true."


def _has(role: Role, tool: str) -> bool:
    """Returns whether the role has the tool. Bash that is held to named commands does not count."""
    if tool in (*role.disallowed, *role.permission.get("deny", [])):
        return False
    if role.tools is None:
        return True
    if tool == "Bash":
        return tool in role.tools
    return any(name_of(rule) == tool for rule in role.tools)


def role_coherence(draft: Draft) -> None:
    """Warns of a specialist with no skills, and of a coordinator that cannot read."""
    for name, listed in draft.roles.items():
        role = listed.role
        if listed.specialist and not role.skills:
            remedy = "Name skills in its role's file, or make it a worker."
            draft.warn("role-coherence", listed.at, f'the specialist "{name}" has no skills.', remedy)
        tools = {name_of(rule) for rule in role.tools or []} - set(role.disallowed)
        if listed.coordinates and tools and tools <= set(WRITING_TOOLS):
            cause = f'the coordinator "{name}" can only write, so it cannot look at what it plans.'
            draft.warn("role-coherence", listed.at, cause, "Let a role that can read coordinate.")
