"""Makes roles of a JSON team's members, and gives it steps."""

from __future__ import annotations

import dataclasses
import graphlib
from typing import Any

from beeteam.catalog import topologies
from beeteam.catalog.index import Catalog
from beeteam.catalog.models import COORDINATING, MemberFile, TeamFile
from beeteam.catalog.reading import Keys
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.team import Member, Team
from beeteam.run.role import Role


def assemble(team: Team, file: TeamFile, catalog: Catalog) -> None:
    team.topology = file.topology
    team.settings = {"name": file.name, "plan_approval": any(member.planModeRequired for member in file.members)}
    # What leadAgentId and after may call a member. An id wins over another member's name.
    keys = {getattr(one, form): one.key for form in ("key", "name", "bare_id", "agentId") for one in file.members}
    keys.pop("", None)
    team.lead = keys.get(file.leadAgentId) or keys.get(file.leadAgentId.partition("@")[0], "")
    if file.leadAgentId and not team.lead:
        remedy = did_you_mean(file.leadAgentId, keys) + "Give a member's agentId."
        team.error("members", ("leadAgentId",), f'the lead "{file.leadAgentId}" is not one of the members.', remedy)
    ids = set()
    for index, member in enumerate(file.members):
        if member.key in team.members or (member.agentId and member.agentId in ids):
            repeated = member.key if member.key in team.members else member.agentId
            team.error("members", ("members", index), f'two members are called "{repeated}".', "Rename one.")
        ids.add(member.agentId)
        team.members[member.key] = _member(team, member, ("members", index), catalog)
    team.need_two(("members",), len(file.members))
    if file.topology in topologies.LED:
        _lead(team, file)
    elif file.members:
        _line_up(team, file, keys)
    team.hint = team.lead


def _member(team: Team, file: MemberFile, at: Keys, catalog: Catalog) -> Member:
    entry = catalog.role(file.bare_id) or catalog.role(file.name)
    if entry:
        team.problems += entry.warnings
    elif broken := catalog.roles.broken.get(file.bare_id) or catalog.roles.broken.get(file.name):
        team.error("members", at, f'the file of role "{file.key}" cannot be used.', "Mend it, as told below.")
        team.problems += broken
    elif not file.prompt:
        remedy = did_you_mean(file.key, catalog.role_names()) + "Give it a prompt, or see: bee-team list"
        team.error("members", at, f'member "{file.agentId or file.name}" is not a known role.', remedy)
    overlay: dict[str, Any] = {
        **file.model_dump(include={"prompt", "model", "color", "cwd"}),
        "name": file.key,
        "plans": file.planModeRequired,
        "reviewer": file.agentType == "reviewer",
    }
    base = entry.role if entry else Role(file.key)
    role = dataclasses.replace(base, **{name: value for name, value in overlay.items() if value})
    typed = "agentType" in file.model_fields_set
    return Member(
        role,
        at,
        coordinates=file.agentType in COORDINATING if typed else file.key == team.lead,
        specialist=file.agentType == "specialist",
        definition=entry.document if entry else None,
    )


def _lead(team: Team, file: TeamFile) -> None:
    coordinators = [name for name, member in team.members.items() if member.coordinates]
    if not coordinators:
        cause = f"a {file.topology} team needs a coordinator, and this has none."
        team.error("topology", ("members",), cause, 'Give one member "agentType": "coordinator".')
        return
    if len(coordinators) > 1 and file.topology == "leader-worker":
        cause = f"a leader-worker team has exactly one coordinator, and this has {', '.join(coordinators)}."
        team.error("topology", team.members[coordinators[1]].at, cause, "Make all but one a worker.")
    if team.lead not in coordinators:
        if team.lead:
            cause = f'the lead "{team.lead}" is not a coordinator, so "{coordinators[0]}" coordinates.'
            team.warn("role-coherence", ("leadAgentId",), cause, "Give the coordinator's agentId.")
        team.lead = coordinators[0]
    for index, member in enumerate(file.members):
        if member.after:
            cause = f"after is ignored in a {file.topology} team."
            team.warn("schema", ("members", index, "after"), cause, 'Remove it, or set "topology": "pipeline".')
    team.steps = topologies.LED[file.topology](team.lead)


def _line_up(team: Team, file: TeamFile, keys: dict[str, str]) -> None:
    stages: dict[str, list[str] | None] = {}
    for index, member in enumerate(file.members):
        for name in member.after or []:
            if name not in keys:
                cause = f'"{member.key}" comes after "{name}", which is not a member.'
                remedy = did_you_mean(name, keys) + "Give a member's agentId or name."
                team.error("topology", ("members", index, "after"), cause, remedy)
        stages[member.key] = member.after and list(dict.fromkeys(keys[name] for name in member.after if name in keys))
    try:
        team.steps = topologies.pipeline(stages)
    except graphlib.CycleError as error:
        cycle = error.args[1]
        at = (*team.members[cycle[0]].at, "after")
        team.error("topology", at, f"the pipeline has a cycle: {' -> '.join(cycle)}.", "Remove one of them from after.")
