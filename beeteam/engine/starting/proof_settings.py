"""Works out how a run proves things, at its start and again after the user has corrected the config."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path

from beeteam.engine import work_copies
from beeteam.engine.starting import project_gates
from beeteam.engine.transaction import LiveRun
from beeteam.names import SUITE
from beeteam.run.claims import ProofSettings
from beeteam.run.events.course import Configured, GatesChanged
from beeteam.run.recipe import Gate, ResolvedRecipe, Step
from beeteam.run.stored import dump
from beeteam.store import config

_REHEARSE = "rehearse"


def for_run(root: Path, recipe: ResolvedRecipe, here: Path) -> ProofSettings:
    """Returns what the config and the manifests say now. `here` is the folder in which the user stands."""
    if not recipe.needs_snapshots:
        return ProofSettings()
    teams = config.load(root).teams
    return ProofSettings(
        suite=_suite(root, recipe, here),
        quick=bool(teams.quick_tests),
        share=teams.copies.share,
        setup=teams.copies.setup,
        check_seconds=teams.gate_seconds,
        bisect_seconds=teams.bisect_seconds,
        include=teams.copies.include,
        parallel=teams.copies.parallel,
        asks_for_remedy=teams.copies.when_lacking == "ask",
        prove_seconds=teams.prove_seconds,
        started_in=os.path.relpath(here, root),
    )


def _suite(root: Path, recipe: ResolvedRecipe, here: Path) -> Gate | None:
    """Returns the suite that the run's proofs use. A review that proves no patch runs none."""
    teams = config.load(root).teams
    suite = recipe.gates.get(SUITE)
    if teams.quick_tests:
        suite = Gate(run=teams.quick_tests, timeout=teams.gate_seconds)
    if suite is None:
        suite = project_gates.project_gate(root, here, base=recipe.base(root))
    runs_suite = recipe.proves_patches or not recipe.on_change
    if runs_suite and suite and suite.run:
        return suite
    return None


def with_rehearsal(recipe: ResolvedRecipe) -> ResolvedRecipe:
    """Returns the recipe with a rehearsal before all its steps, if it proves patches and has none of its own."""
    if not recipe.proves_patches or any(step.action == _REHEARSE for step in recipe.steps):
        return recipe
    name = _REHEARSE
    while any(step.id == name for step in recipe.steps):
        name += "-first"
    steps = [step if step.after else dataclasses.replace(step, after=[name]) for step in recipe.steps]
    return dataclasses.replace(recipe, steps=[Step(name, action=_REHEARSE), *steps])


def follow_config(live: LiveRun) -> None:
    """Brings a corrected config to a run that is under way, and to the copies of its unfinished steps."""
    run = live.run
    before = live.run.settings.proof
    changed = project_gates.changed_in_config(live.root, run.recipe)
    if changed:
        live.record(GatesChanged(changed))
    now = for_run(live.root, run.recipe, live.root / (before.started_in or ""))
    teams = config.load(live.root).teams
    if before.started_in is None and not (teams.quick_tests or SUITE in teams.gates):
        now = dataclasses.replace(now, suite=before.suite, started_in=None)  # Its package is not known.
    if now != before:
        live.record(Configured({"proof": dump(now)}))
    if (now.share, now.include, now.setup) != (before.share, before.include, before.setup):
        for step, progress in run.steps.items():
            if progress.copy:
                work_copies.renew(live, step)
