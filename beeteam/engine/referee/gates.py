"""Gates that the engine checks itself: commands that must pass, and files that must exist."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.engine.referee import consent, suites
from beeteam.engine.referee.suites import SUITE as SUITE
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import red_green
from beeteam.errors import Refusal
from beeteam.proof import commands, manifests
from beeteam.proof.results import SuiteRun
from beeteam.run.recipe import Gate, ResolvedRecipe
from beeteam.store import config

NAME_IT = 'Name it in .bee/config.json: "agent_teams": {"gates": {"%s": "the command"}}'
NO_SUITE = f"No test suite was found, so nothing will show that old behaviour holds. {NAME_IT % SUITE}"


def _configured(given: str | list[str] | config.GateSettings, timeout: int) -> Gate:
    if isinstance(given, config.GateSettings):
        return Gate(run=given.run, timeout=timeout, junit=given.junit)
    return Gate(run=given, timeout=timeout) if isinstance(given, str) else Gate(files=given)


def project_gate(root: Path, here: Path, name: str = SUITE, base: Path | None = None) -> Gate | None:
    """The config's gate of that name, or else the one that the manifest nearest to `here` gives."""
    teams = config.load(root).teams
    if name in teams.gates:
        return _configured(teams.gates[name], teams.gate_seconds)
    command = manifests.nearest_command(base or root, here, name)
    return Gate(run=command, timeout=teams.gate_seconds) if command else None


def with_gates(root: Path, recipe: ResolvedRecipe, here: Path) -> ResolvedRecipe:
    """Adds the gates of the config, and of the manifest nearest to `here`, the folder in which the user stands."""
    if not recipe.may_write:
        return recipe
    teams = config.load(root).teams
    gates = {name: _configured(given, teams.gate_seconds) for name, given in teams.gates.items()}
    gates.update(recipe.gates)
    named = {name for step in recipe.steps for name in step.gates}
    general = [name for name, gate in gates.items() if name not in named and not gate.review]
    notices = list(recipe.notices)
    for name in sorted((named | {SUITE for step in recipe.steps if step.proof or recipe.run_tests}) - gates.keys()):
        if found := project_gate(root, here, name, recipe.base(root)):
            gates[name] = found
        elif name in named:
            raise Refusal(
                f'This team needs the project\'s "{name}" command, and no manifest gives one. {NAME_IT % name}'
            )
        else:
            notices.append(NO_SUITE)
    general += [SUITE] * (recipe.run_tests and SUITE in gates and SUITE not in general)
    return dataclasses.replace(recipe, gates=gates, general_gates=general, notices=notices)


def gates_of(live: LiveRun, step: str, *, general: bool) -> dict[str, Gate]:
    recipe, spec = live.run.recipe, live.run.steps[step].step
    names = [
        *spec.gates,
        *(recipe.general_gates if general else ()),
        *[SUITE] * (general and (spec.proof == "green" or bool(live.run.test_command))),
    ]
    return {name: recipe.gates[name] for name in names if name in recipe.gates}


def failure(live: LiveRun, gates: dict[str, Gate]) -> str:
    """Why the first of the gates that fails does so, or ""."""
    for name, gate in gates.items():
        if missing := [path for path in gate.files if not (live.base / path).exists()]:
            return f"The gate {name} needs these files, which do not exist: {', '.join(missing)}"
        if gate.run and (reason := _run(live, name, gate)):
            return f"The gate {name} fails: {reason}"
    return ""


def _run(live: LiveRun, name: str, gate: Gate) -> str:
    if name == SUITE:
        ran = suites.run(live, gate)
        return suites.judge(live, "The suite", gate, ran, red_green.must_hold(live, ran))
    if gate.junit or not consent.allowed(live, gate.run):
        return suites.judge(live, f"The gate {name}", gate, suites.run(live, gate), None)
    with live.released():
        plain = commands.run(gate.run, live.base, gate.timeout)
    ran = SuiteRun(gate.run, plain.code, plain.output, plain.seconds)
    suites.keep(live, f"The gate {name}", ran)
    return "" if ran.code == 0 else suites.ending(ran)
