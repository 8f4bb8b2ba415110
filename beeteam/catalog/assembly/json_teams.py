"""Makes roles of a JSON team's members, and gives it steps."""

from __future__ import annotations

import dataclasses
import graphlib
from typing import Any

from beeteam.catalog.assembly import topologies
from beeteam.catalog.assembly.draft import Draft, ListedRole
from beeteam.catalog.fields import tools
from beeteam.catalog.fields.model_names import UnknownModel, with_model
from beeteam.catalog.index import Catalog
from beeteam.catalog.models import AS_LEADER_WORKER, COORDINATING, MemberFile, TeamFile
from beeteam.catalog.roles import MAX_NAMED
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.run.role import Role
from beeteam.text import one_line


def assemble(draft: Draft, file: TeamFile, catalog: Catalog) -> None:
    """Fills the draft with the team's roles, its coordinator and the steps of its topology."""
    draft.topology = "leader-worker" if file.topology in AS_LEADER_WORKER else file.topology
    draft.settings = {"name": file.name, "plan_approval": any(member.planModeRequired for member in file.members)}
    keys = _keys_by_alias(file)
    draft.coordinator = keys.get(file.leadAgentId) or keys.get(file.leadAgentId.partition("@")[0], "")
    if file.leadAgentId and not draft.coordinator:
        remedy = did_you_mean(file.leadAgentId, keys) + "Give a member's agentId."
        draft.error("members", ("leadAgentId",), f'the lead "{file.leadAgentId}" is not one of the members.', remedy)
    ids = set()
    for index, member in enumerate(file.members):
        if member.key in draft.roles or (member.agentId and member.agentId in ids):
            repeated = member.key if member.key in draft.roles else member.agentId
            draft.error("members", ("members", index), f'two members are called "{repeated}".', "Rename one.")
        ids.add(member.agentId)
        draft.roles[member.key] = _member(draft, member, ("members", index), catalog)
    if len(file.members) < 2:
        cause = f"a team needs at least two members, and this has {len(file.members)}."
        draft.error("members", ("members",), cause, "Add a member.")
    if draft.topology in topologies.LED:
        _make_led_steps(draft, file)
    elif file.members:
        _make_pipeline(draft, file, keys)
    draft.hint = draft.coordinator


def _keys_by_alias(file: TeamFile) -> dict[str, str]:
    """Returns each member's key, under all that leadAgentId and after may call the member."""
    keys = {}
    # The last one written wins: an id over a name, and an earlier member over a later one.
    for form in ("key", "name", "bare_id", "agentId"):
        for member in reversed(file.members):
            keys[getattr(member, form)] = member.key
    keys.pop("", None)
    return keys


def _member(draft: Draft, file: MemberFile, at: Keys, catalog: Catalog) -> ListedRole:
    """Returns the member's role: the one of its name in the catalog, if any, overlaid with the member's fields."""
    entry = catalog.role(file.bare_id) or catalog.role(file.name)
    broken = catalog.roles.broken.get(file.bare_id) or catalog.roles.broken.get(file.name)
    draft.problems += catalog.unapproved_roles(file.bare_id or file.name)
    if entry:
        draft.problems += entry.warnings
    elif broken:
        draft.error("members", at, f'the file of role "{file.key}" cannot be used.', "Mend it, as told below.")
        draft.problems += broken
    elif not file.prompt and not (file.description and file.tools is not None):
        remedy = did_you_mean(file.key, catalog.role_names()) + 'Give it a prompt and "tools", or see: bee-team list'
        draft.error("members", at, f'member "{file.agentId or file.name}" is not a known role.', remedy)
    overlay: dict[str, Any] = {
        **file.model_dump(include={"description", "prompt", "effort", "color", "cwd"}),
        "max_turns": file.maxTurns,
        "plans": file.planModeRequired,
        "reviewer": file.agentType == "reviewer",
    }
    base = entry.role if entry else Role(file.key, prompt=file.description)
    role = dataclasses.replace(base, **{name: value for name, value in overlay.items() if value})
    if file.model:
        try:
            role = with_model(role, file.model)
        except UnknownModel as unknown:
            draft.warn("schema", (*at, "model"), unknown.cause, unknown.remedy)
    if "agentType" in file.model_fields_set:
        coordinates = file.agentType in COORDINATING
    else:
        coordinates = file.key == draft.coordinator
    return ListedRole(
        _with_tools(draft, role, file, at),
        at,
        coordinates=coordinates,
        specialist=file.agentType == "specialist",
        entry=entry,
    )


def _with_tools(draft: Draft, role: Role, file: MemberFile, at: Keys) -> Role:
    """Returns the role with the member's tools in place of its own. What its file forbids stays forbidden."""
    allowed = role.tools
    if file.tools is not None:
        allowed = _rules(draft, file.tools, (*at, "tools")).allowed
    forbidden = _rules(draft, file.disallowedTools, (*at, "disallowedTools")).rules
    disallowed = list(dict.fromkeys([*role.disallowed, *forbidden]))
    return dataclasses.replace(role, tools=tools.without(allowed, disallowed), disallowed=disallowed)


def _rules(draft: Draft, written: str | list[str], at: Keys) -> tools.Parsed:
    parsed = tools.parse(written)
    for cause, remedy in map(tools.unknown_tool, parsed.unknown[:MAX_NAMED]):
        if all(problem.cause != cause for problem in draft.problems):
            draft.warn("schema", at, cause, remedy)
    for rule in parsed.malformed[:MAX_NAMED]:
        cause = f'the rule "{one_line(rule, 60)}" cannot be read.'
        draft.error("schema", at, cause, "Write it as Tool or Tool(pattern).")
    return parsed


def _make_led_steps(draft: Draft, file: TeamFile) -> None:
    coordinators = [name for name, member in draft.roles.items() if member.coordinates]
    if not coordinators:
        cause = f"a {file.topology} team needs a coordinator, and this has none."
        draft.error("topology", ("members",), cause, 'Give one member "agentType": "coordinator".')
        return
    if len(coordinators) > 1 and draft.topology == "leader-worker":
        cause = f"a leader-worker team has exactly one coordinator, and this has {', '.join(coordinators)}."
        draft.error("topology", draft.roles[coordinators[1]].at, cause, "Make all but one a worker.")
    if draft.coordinator not in coordinators:
        if draft.coordinator:
            cause = f'the lead "{draft.coordinator}" is not a coordinator, so "{coordinators[0]}" coordinates.'
            draft.warn("role-coherence", ("leadAgentId",), cause, "Give the coordinator's agentId.")
        draft.coordinator = coordinators[0]
    for index, member in enumerate(file.members):
        if member.after:
            cause = f"after is ignored in a {file.topology} team."
            draft.warn("schema", ("members", index, "after"), cause, 'Remove it, or set "topology": "pipeline".')
    draft.steps = topologies.LED[draft.topology](draft.coordinator)


def _make_pipeline(draft: Draft, file: TeamFile, keys: dict[str, str]) -> None:
    stages: dict[str, list[str] | None] = {}
    for index, member in enumerate(file.members):
        for name in member.after or []:
            if name not in keys:
                cause = f'"{member.key}" comes after "{name}", which is not a member.'
                remedy = did_you_mean(name, keys) + "Give a member's agentId or name."
                draft.error("topology", ("members", index, "after"), cause, remedy)
        if member.after is None:
            stages[member.key] = None
        else:
            earlier = [keys[name] for name in member.after if name in keys]
            stages[member.key] = list(dict.fromkeys(earlier))
    try:
        draft.steps = topologies.pipeline(stages)
    except graphlib.CycleError as error:
        cycle = error.args[1]
        at = (*draft.roles[cycle[0]].at, "after")
        cause = f"the pipeline has a cycle: {' -> '.join(cycle)}."
        draft.error("topology", at, cause, "Remove one of them from after.")
