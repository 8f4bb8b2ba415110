"""Looks up the roles of a Markdown recipe, and gives it steps."""

from __future__ import annotations

import dataclasses

from beeteam.catalog.assembly import topologies
from beeteam.catalog.assembly.draft import Draft, ListedRole
from beeteam.catalog.index import BUILT_IN, Catalog
from beeteam.catalog.models import RecipeFile, StepFile
from beeteam.catalog.roles import RoleEntry
from beeteam.catalog.spelling import did_you_mean
from beeteam.catalog.syntax.yamltree import Keys
from beeteam.catalog.validation import step_rules
from beeteam.run.recipe import EACH_FILES, Gate, ResolvedRecipe, Step
from beeteam.run.stored import load

_COORDINATOR = "coordinator"
_WORKED_OUT = {"roles", "steps", "gates", "lead"}


def assemble(draft: Draft, file: RecipeFile, catalog: Catalog, *, built_in: bool) -> None:
    """Fills the draft with the recipe's settings, roles and steps."""
    draft.coordinator = draft.hint = _bare(file.lead)
    draft.gates = {name: Gate(**gate.model_dump()) for name, gate in file.gates.items()}
    draft.settings = file.model_dump(include={field.name for field in dataclasses.fields(ResolvedRecipe)} - _WORKED_OUT)
    draft.settings["on_demand"] = [_bare(name) for name in file.on_demand]
    listed = _listed(draft, file)
    for name, at in listed.values():
        if built_in and not file.own_roles:
            entry = catalog.role(BUILT_IN + _bare(name))
        else:
            entry = catalog.role(name, ("mission", "global")) if built_in else catalog.role(name)
            draft.problems += catalog.unapproved_roles(name)
        _add_role(draft, name, at, entry, catalog)
    if not listed:
        draft.error("members", ("roles",), "a recipe needs at least one role.", "Add one. See: bee-team list")
    if draft.coordinator and draft.coordinator not in listed:
        remedy = did_you_mean(draft.coordinator, listed) + "Add it to roles, or remove lead."
        draft.error("members", ("lead",), f'the lead "{draft.coordinator}" is not one of the roles.', remedy)

    if file.steps:
        draft.steps = [_step(step, copy=file.copy_) for step in file.steps]
        step_rules.validate(draft, listed)
        if "topology" in file.model_fields_set:
            draft.warn("schema", ("topology",), "topology is ignored, since there are steps.", "Remove one of them.")
    else:
        _make_steps(draft, file.topology, list(listed), catalog)
        draft.steps = [dataclasses.replace(step, copy=file.copy_) for step in draft.steps]


def _add_role(draft: Draft, name: str, at: Keys, entry: RoleEntry | None, catalog: Catalog) -> None:
    """Lists the role in the draft, or says why the catalog has no entry for it."""
    key = _bare(name)
    if entry:
        draft.roles[key] = ListedRole(entry.role, at, coordinates=key == draft.coordinator, entry=entry)
        draft.problems += entry.warnings
    elif name in catalog.roles.broken:
        draft.error("members", at, f'the file of role "{name}" cannot be used.', "Mend it, as told below.")
        draft.problems += catalog.roles.broken[name]
    else:
        hint = did_you_mean(key, catalog.role_names())
        draft.error("members", at, f'role "{name}" is not defined.', f"{hint}See: bee-team list")


def _make_steps(draft: Draft, topology: str, listed: list[str], catalog: Catalog) -> None:
    draft.topology = topology
    stages = [name for name in listed if name not in draft.settings["on_demand"]]
    if topology in topologies.LED:
        find_coordinator(draft, catalog)
        draft.steps = topologies.LED[topology](draft.coordinator)
    elif stages:
        draft.steps = topologies.pipeline(dict.fromkeys(stages))
    elif listed:
        draft.error("topology", ("on_demand",), "the pipeline has no stage.", "Take a role out of on_demand.")


def _bare(name: str) -> str:
    return name.removeprefix(BUILT_IN)


def _listed(draft: Draft, file: RecipeFile) -> dict[str, tuple[str, Keys]]:
    """Returns each role's name as written, and its place. A role that only on_demand names is listed too."""
    listed: dict[str, tuple[str, Keys]] = {}
    for index, name in enumerate(file.roles):
        if _bare(name) in listed:
            remedy = "List it once: several steps and assignments can use one role."
            draft.error("members", ("roles", index), f'role "{_bare(name)}" is listed twice.', remedy)
        listed.setdefault(_bare(name), (name, ("roles", index)))
    for index, name in enumerate(file.on_demand):
        listed.setdefault(_bare(name), (name, ("on_demand", index)))
    return listed


def find_coordinator(draft: Draft, catalog: Catalog) -> None:
    """Gives a recipe that names no lead its own role "coordinator", or else the built-in one."""
    if draft.coordinator:
        return
    draft.coordinator = _COORDINATOR
    if _COORDINATOR in draft.roles:
        draft.hint = _COORDINATOR
        draft.roles[_COORDINATOR] = dataclasses.replace(draft.roles[_COORDINATOR], coordinates=True)
        return
    entry = catalog.role(BUILT_IN + _COORDINATOR)
    if entry:
        draft.roles[_COORDINATOR] = ListedRole(entry.role, ("roles",), coordinates=True, entry=entry)


def _step(file: StepFile, *, copy: bool) -> Step:
    """Returns the step that a run gets. `copy` is the recipe's default for the steps that workers do."""
    each, _, over = file.each.partition(".")
    after = list(file.after)
    if file.each not in ("", EACH_FILES):
        after.append(each)
    in_copy = file.copy_
    if in_copy is None:
        in_copy = copy and not file.run
    worked_out = {
        "role": _bare(file.role),
        "after": list(dict.fromkeys(after)),
        "each": each,
        "over": over,
        "copy": in_copy,
    }
    # A step's fields are stored under the names that they have in a recipe.
    return load(Step, {**file.model_dump(by_alias=True, exclude_none=True), **worked_out})
