"""Looks up the roles of a Markdown recipe, and gives it steps."""

from __future__ import annotations

import dataclasses

from beeteam.catalog import step_checks, topologies
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.models import RecipeFile, StepFile
from beeteam.catalog.reading import Keys
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.team import Member, Team
from beeteam.run.recipe import EACH_FILES, Gate, ResolvedRecipe, Step

_COORDINATOR = "coordinator"
_WORKED_OUT = {"roles", "steps", "gates", "lead"}


def assemble(team: Team, file: RecipeFile, catalog: Catalog, *, built_in: bool) -> None:
    team.lead = team.hint = _bare(file.lead)
    team.gates = {name: Gate(**gate.model_dump()) for name, gate in file.gates.items()}
    team.settings = file.model_dump(include={field.name for field in dataclasses.fields(ResolvedRecipe)} - _WORKED_OUT)
    team.settings["on_demand"] = on_demand = [_bare(name) for name in file.on_demand]
    listed = _listed(team, file)
    for key, (name, at) in listed.items():
        entry = catalog.role(name, ("mission", "global") * file.own_roles) if built_in else catalog.role(name)
        if entry:
            team.members[key] = Member(entry.role, at, key == team.lead, definition=entry.document)
            team.problems += entry.warnings
        elif name in catalog.roles.broken:
            team.error("members", at, f'the file of role "{name}" cannot be used.', "Mend it, as told below.")
            team.problems += catalog.roles.broken[name]
        else:
            hint = did_you_mean(key, catalog.role_names())
            team.error("members", at, f'role "{name}" is not defined.', f"{hint}See: bee-team list")
    team.need_two(("roles",), len(listed))
    if team.lead and team.lead not in listed:
        remedy = did_you_mean(team.lead, listed) + "Add it to roles, or remove lead."
        team.error("members", ("lead",), f'the lead "{team.lead}" is not one of the roles.', remedy)

    if file.steps:
        team.steps = [_step(step) for step in file.steps]
        step_checks.check(team, listed)
        if "topology" in file.model_fields_set:
            team.warn("schema", ("topology",), "topology is ignored, since there are steps.", "Remove one of them.")
        return
    team.topology = file.topology
    if file.topology in topologies.LED:
        find_coordinator(team, catalog)
        team.steps = topologies.LED[file.topology](team.lead)
    elif stages := [name for name in listed if name not in on_demand]:
        team.steps = topologies.pipeline(dict.fromkeys(stages))
    elif listed:
        team.error("topology", ("on_demand",), "the pipeline has no stage.", "Take a role out of on_demand.")


def _bare(name: str) -> str:
    return name.removeprefix(BUILT_IN)


def _listed(team: Team, file: RecipeFile) -> dict[str, tuple[str, Keys]]:
    """Each member's name as written, and its place. A role that only on_demand names is a member too."""
    listed: dict[str, tuple[str, Keys]] = {}
    for index, name in enumerate(file.roles):
        if _bare(name) in listed:
            remedy = "List it once: several steps and assignments can use one role."
            team.error("members", ("roles", index), f'role "{_bare(name)}" is listed twice.', remedy)
        listed.setdefault(_bare(name), (name, ("roles", index)))
    for index, name in enumerate(file.on_demand):
        listed.setdefault(_bare(name), (name, ("on_demand", index)))
    return listed


def find_coordinator(team: Team, catalog: Catalog) -> None:
    if team.lead:
        return
    team.lead = _COORDINATOR
    if _COORDINATOR in team.members:
        team.hint = _COORDINATOR
        team.members[_COORDINATOR] = dataclasses.replace(team.members[_COORDINATOR], coordinates=True)
    elif entry := catalog.role(BUILT_IN + _COORDINATOR):
        team.members[_COORDINATOR] = Member(entry.role, ("roles",), coordinates=True, definition=entry.document)


def _step(file: StepFile) -> Step:
    assigner = [file.each] if file.each not in ("", EACH_FILES) else []
    worked_out = {"role": _bare(file.role), "after": list(dict.fromkeys([*file.after, *assigner]))}
    return Step(**{**file.model_dump(by_alias=True, exclude_none=True), **worked_out})
