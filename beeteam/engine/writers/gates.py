"""Gates that the engine checks itself: commands that must pass, and files that must exist."""

from __future__ import annotations

import dataclasses
import re
import shlex
from pathlib import Path

from beeteam.engine import consent
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.names import BASELINE
from beeteam.proof import manifests
from beeteam.proof.results import SuiteRun as Ran
from beeteam.proof.suite import run_suite
from beeteam.run import schedule
from beeteam.run.recipe import Gate, ResolvedRecipe
from beeteam.store import approvals, config
from beeteam.text import fenced

SUITE = "tests"
_STOPPED_EARLY = re.compile(
    r"Interrupted: |stopping after \d+ fail|\[(build|setup) failed\]|could not compile|COMPILATION ERROR"
)


def _configured(given: str | list[str] | config.GateSettings, timeout: int) -> Gate:
    if isinstance(given, config.GateSettings):
        return Gate(run=given.run, timeout=timeout, junit=given.junit)
    return Gate(run=given, timeout=timeout) if isinstance(given, str) else Gate(files=given)


def with_gates(root: Path, recipe: ResolvedRecipe) -> tuple[ResolvedRecipe, list[str]]:
    """Adds the gates of the config and the manifest. Also returns the commands that need no approval."""
    if not recipe.may_write:
        return recipe, []
    teams = config.load(root).teams
    gates = {name: _configured(given, teams.gate_seconds) for name, given in teams.gates.items()}
    gates.update(recipe.gates)
    named = {name for step in recipe.steps for name in step.gates}
    general = [name for name, gate in gates.items() if name not in named and not gate.review]
    for name in sorted((named | {SUITE for step in recipe.steps if step.proof or recipe.run_tests}) - gates.keys()):
        if command := manifests.command_for(recipe.base(root), name):
            gates[name] = Gate(run=command, timeout=teams.gate_seconds)
        elif name in named:
            raise Refusal(
                f'This team needs the project\'s "{name}" command, and no manifest gives one. '
                f'Name it in .bee/config.json: "agent_teams": {{"gates": {{"{name}": "the command"}}}}'
            )
    general += [SUITE] * (recipe.run_tests and SUITE in gates and SUITE not in general)
    trusted = [gate.run for gate in recipe.gates.values() if gate.run and recipe.trusted]
    return dataclasses.replace(recipe, gates=gates, general_gates=general), trusted


def unapproved(root: Path, recipe: ResolvedRecipe, allowed: list[str], *, can_ask: bool) -> list[str]:
    """The gates' commands that the user must be asked about."""
    wanted = dict.fromkeys(gate.run for gate in recipe.gates.values() if gate.run and recipe.may_write)
    missing = [command for command in wanted if command not in allowed and not approvals.approved(root, command)]
    if missing and not can_ask:
        flags = " ".join(f"--allow-command {shlex.quote(command)}" for command in missing)
        raise Refusal(
            f"Nothing was started: this team runs commands that come from the repository. To allow them, add: {flags}"
        )
    return missing


def run_command(live: LiveRun, label: str, command: str, timeout: int) -> Ran:
    """Runs it with the run unlocked, and keeps the result for the report."""
    if consent.allowed(live, command):
        with live.released():
            ran = run_suite(command, live.base, timeout)
    else:
        ran = Ran(command, 126, "Not run: the user has not approved this command.")
    stored = {
        "command": command,
        "code": ran.code,
        "output": ran.output,
        "failing": ran.failing,
        "seconds": ran.seconds,
    }
    live.folder.save("checks", {**(live.folder.load("checks") or {}), label: stored})
    return ran


def take_baseline(live: LiveRun) -> None:
    """Before the first writer starts, learns which tests fail already."""
    run, suite = live.run, live.run.recipe.gates.get(SUITE)
    begun = any(run.writes(step) and run.steps[step].state not in ("waiting", "skipped") for step in run.steps)
    if suite and suite.run and not begun and any(map(run.writes, schedule.due(run))) and baseline(live) is None:
        run_command(live, BASELINE, suite.run, suite.timeout)


def baseline(live: LiveRun) -> Ran | None:
    stored = (live.folder.load("checks") or {}).get(BASELINE)
    return Ran.load(stored) if stored else None


def newly_failing(live: LiveRun, ran: Ran) -> bool:
    """Whether the suite fails in a way that it did not before. A failure that cannot be named counts as new."""
    before = baseline(live)
    known = before is not None and ran.code is not None and ran.failing and set(ran.failing) <= set(before.failing)
    return ran.code != 0 and not known


def passes(live: LiveRun, ran: Ran) -> bool:
    """Old failures are excused only if the runner got as far as the other tests."""
    return not (newly_failing(live, ran) or (ran.code and _STOPPED_EARLY.search(ran.output)))


def ending(ran: Ran) -> str:
    outcome = "hit its time limit" if ran.code is None else f"exited with {ran.code}"
    return f"`{ran.command}` {outcome}. The end of its output:\n{fenced(ran.output[-2500:])}"


def gates_of(live: LiveRun, step: str, *, general: bool) -> dict[str, Gate]:
    recipe, spec = live.run.recipe, live.run.steps[step].step
    names = [
        *spec.gates,
        *(recipe.general_gates if general else ()),
        *[SUITE] * (general and (spec.proof == "green" or bool(live.run.test_command))),
    ]
    return {name: recipe.gates[name] for name in names if name in recipe.gates}


def failure(live: LiveRun, gates: dict[str, Gate]) -> str:
    for name, gate in gates.items():
        if missing := [path for path in gate.files if not (live.base / path).exists()]:
            return f"The gate {name} needs these files, which do not exist: {', '.join(missing)}"
        if gate.run:
            ran = run_command(live, "The suite" if name == SUITE else f"The gate {name}", gate.run, gate.timeout)
            if not passes(live, ran) if name == SUITE else ran.code != 0:
                return f"The gate {name} fails: {ending(ran)}"
    return ""
