"""Finds the gates of a run: the recipe's, the config's, and the commands of the project's manifest."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.names import SUITE
from beeteam.proof import manifests
from beeteam.run.recipe import Gate, ResolvedRecipe
from beeteam.store import config

NAME_IT = 'Name it in .bee/config.json: "agent_teams": {"gates": {"%s": "the command"}}'
NO_SUITE = f"No test suite was found, so nothing will show that old behaviour holds. {NAME_IT % SUITE}"


def _configured(setting: str | list[str] | config.GateSettings, timeout: int) -> Gate:
    if isinstance(setting, config.GateSettings):
        return Gate(run=setting.run, timeout=timeout, junit=setting.junit, is_projects=True)
    if isinstance(setting, str):
        return Gate(run=setting, timeout=timeout, is_projects=True)
    return Gate(files=setting, is_projects=True)


def project_gate(root: Path, here: Path, name: str = SUITE, base: Path | None = None) -> Gate | None:
    """Returns the config's gate of that name, or else the one that the manifest nearest to `here` gives."""
    teams = config.load(root).teams
    if name in teams.gates:
        return _configured(teams.gates[name], teams.gate_seconds)
    command = manifests.nearest_command(base or root, here, name)
    if not command:
        return None
    return Gate(run=command, timeout=teams.gate_seconds, is_projects=True)


def with_gates(root: Path, recipe: ResolvedRecipe, here: Path) -> ResolvedRecipe:
    """Adds the gates of the config, and of the manifest nearest to `here`, the folder in which the user stands."""
    if not recipe.may_write:
        return _with_named_gates(root, recipe, here)
    teams = config.load(root).teams
    gates = {name: _configured(setting, teams.gate_seconds) for name, setting in teams.gates.items()}
    gates.update(recipe.gates)
    named = {name for step in recipe.steps for name in step.gates}
    general = [name for name, gate in gates.items() if name not in named and not gate.review]
    notices = list(recipe.notices)
    needed = set(named)
    if any(step.proof or recipe.run_tests for step in recipe.steps):
        needed.add(SUITE)
    for name in sorted(needed - gates.keys()):
        of_project = project_gate(root, here, name, recipe.base(root))
        if of_project:
            gates[name] = of_project
        elif name in named:
            raise _not_found(name)
        else:
            notices.append(NO_SUITE)
    if recipe.run_tests and SUITE in gates and SUITE not in general:
        general.append(SUITE)
    return dataclasses.replace(recipe, gates=gates, general_gates=general, notices=notices)


def _with_named_gates(root: Path, recipe: ResolvedRecipe, here: Path) -> ResolvedRecipe:
    """A team with no writers is held only to the gates that its steps in copies name."""
    gates = dict(recipe.gates)
    for name in sorted({name for step in recipe.steps if step.copy for name in step.gates} - gates.keys()):
        gate = project_gate(root, here, name, recipe.base(root))
        if gate is None:
            raise _not_found(name)
        gates[name] = gate
    return dataclasses.replace(recipe, gates=gates)


def changed_in_config(root: Path, recipe: ResolvedRecipe) -> dict[str, Gate]:
    """Returns those of a run's gates that the config now gives in another way."""
    teams = config.load(root).teams
    now = {name: _configured(setting, teams.gate_seconds) for name, setting in teams.gates.items()}
    of_project = {name: gate for name, gate in recipe.gates.items() if gate.is_projects}
    return {name: now[name] for name, gate in of_project.items() if now.get(name, gate) != gate}


def commands_to_approve(recipe: ResolvedRecipe) -> list[str]:
    """Returns the commands of the gates that the run will check."""
    in_copies = {name for step in recipe.steps if step.copy for name in step.gates}
    return [gate.run for name, gate in recipe.gates.items() if recipe.may_write or name in in_copies]


def _not_found(name: str) -> Refusal:
    return Refusal(f'This team needs the project\'s "{name}" command, and no manifest gives one. {NAME_IT % name}')
