"""Decides whether a patch is proved: its check fails without it and passes with it, and the suite loses nothing."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from beeteam.engine.actions.feedback import describe
from beeteam.engine.referee import losses, old_tests, other_suites, overlays, suites, trials
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import check_files, edited_tests, layout
from beeteam.proof.test_files import changes_runner
from beeteam.proof.trials import Goal, Trial
from beeteam.report.proof import SuiteResult
from beeteam.run.claims import Claim


class Reproduction(NamedTuple):
    """A check, and its trial without any patch."""

    claim: Claim
    trial: Trial


class Unproved(NamedTuple):
    """Why a patch is not proved."""

    why: str  # in a sentence
    output: str = ""  # that shows it


@dataclass
class Candidate:
    """One step's patch, against the checks that reproduce the bug."""

    step: str
    patch: str
    mends_tests: bool  # It changes nothing but tests, so it holds that a test is what is wrong.
    trials: list[Trial] = field(default_factory=list)  # one for each of those checks
    unproved: Unproved | None = None
    unrunnable: bool = False
    suite: SuiteResult | None = None
    with_tests: str = ""  # the patch as the suite met it, and as the user gets it
    broken_tests: list[str] = field(default_factory=list)  # old tests that pass only as the patch has changed them

    @property
    def holds(self) -> bool:
        """Whether it has passed all that it was tried on so far."""
        return self.unproved is None

    @property
    def passed(self) -> int:
        return sum(trial.outcome == "passes" for trial in self.trials)


def try_patch(referee: Referee, base: str, step: str, reproduced: Sequence[Reproduction]) -> Candidate:
    """Tries the step's patch on the checks that reproduce the bug, and notes the first reason that it is not proved."""
    patch = referee.run.steps[step].patch
    candidate = Candidate(step, patch, _mends_tests(referee, base, patch))
    candidate.trials = [on_patch(referee, base, candidate, reproduction) for reproduction in reproduced]
    for reproduction, trial in _deciding(candidate, reproduced):
        if trial.outcome == "passes":
            doubt = _doubt(referee, base, candidate, reproduction)
            candidate.unproved = Unproved(doubt) if doubt else None
        else:
            why = describe(reproduction.claim, trial, "With the patch")
            if reproduction.claim.frozen:
                why += " That check is frozen, with its files as they were when a patch first passed it."
            candidate.unproved = Unproved(why, trial.output)
        if not candidate.holds:
            break
    return candidate


def _deciding(candidate: Candidate, reproduced: Sequence[Reproduction]) -> list[tuple[Reproduction, Trial]]:
    """Returns the checks that decide on the patch, each with its trial there.

    A patch must pass every check of its own step. One whose step has none must pass some other step's.
    """
    of_its_step = []
    passing = []
    pairs = list(zip(reproduced, candidate.trials))
    for reproduction, trial in pairs:
        if reproduction.claim.step == candidate.step and not reproduction.claim.finding:
            of_its_step.append((reproduction, trial))
        elif trial.outcome == "passes":
            passing.append((reproduction, trial))
    return of_its_step or passing or pairs


def on_patch(referee: Referee, base: str, candidate: Candidate, reproduction: Reproduction) -> Trial:
    """Returns how a check that fails on the base does with the patch."""
    return trials.trial(
        referee, reproduction.claim, candidate.patch, _goal(referee, base, candidate, reproduction.trial)
    )


def _goal(referee: Referee, base: str, candidate: Candidate, failed: Trial) -> Goal:
    """The tests that showed the bug must pass. Others that the suite knows to fail without the patch may go on."""
    goal = Goal.after(failed)
    others = set(failed.failing) - set(failed.showing)
    if others and referee.settings.suite:
        with suppress(CannotRun):
            goal = dataclasses.replace(goal, excused=sorted(others.intersection(suites.run(referee, base).failing)))
    if candidate.mends_tests:  # A case that is corrected may get another name.
        goal = dataclasses.replace(goal, known=[*failed.passing, *failed.failing, *failed.skipped])
    return goal


def _mends_tests(referee: Referee, base: str, patch: str) -> bool:
    snapshots = referee.snapshots
    for path in snapshots.changed(base, patch):
        if edited_tests.changes_code(snapshots, base, patch, path) or _changes_runner(referee, base, patch, path):
            return False
    return any(edit.before for edit in edited_tests.between(snapshots, base, patch).values())


def _changes_runner(referee: Referee, base: str, patch: str, path: str) -> bool:
    return changes_runner(path, referee.snapshots.read(base, path), referee.snapshots.read(patch, path))


def _doubt(referee: Referee, base: str, candidate: Candidate, reproduction: Reproduction) -> str | None:
    """Returns why a check that passes with the patch still does not prove it, or None if it does."""
    if trials.was_cold_start(referee, reproduction.claim, base, reproduction.trial):
        return "Without the patch, the check also ends in time once the project is built. Give it a harder input."
    if candidate.mends_tests:
        edits = edited_tests.between(referee.snapshots, base, candidate.patch)
        if not edited_tests.weakens(edits.values()):
            return None
        return (
            f"The check passes only because the patch edits {', '.join(edits)}, and leaves less there that can fail. "
            "If the test is what is wrong, correct what it expects, and keep its assertions."
        )
    goal = _goal(referee, base, candidate, reproduction.trial)
    edited = passes_only_with(referee, base, candidate.patch, reproduction.claim, goal)
    if edited:
        return (
            f"The check passes only because the patch edits {', '.join(edited)}, which belongs to the check or "
            "to the test runner. Mend the code itself, and list a check's own files in `check.files`. If that file "
            "is the program under test, run it from a test of your own, and give that test as the check."
        )
    return None


def passes_only_with(referee: Referee, base: str, patch: str, claim: Claim, goal: Goal) -> list[str]:
    """Returns the patch's edits of tests and of the runner's config, if the check does not pass without them."""
    snapshots = referee.snapshots
    whole = [path for path in snapshots.changed(base, patch) if _bears_on(referee, base, patch, claim, path)]
    beside_code = [path for path in edited_tests.between(snapshots, base, patch) if path not in (*whole, *claim.files)]
    honest = overlays.with_tests(referee, patch, base, whole, beside_code)
    if honest == patch or trials.trial(referee, claim, honest, goal).outcome == "passes":
        return []
    return whole + beside_code


def _bears_on(referee: Referee, base: str, patch: str, claim: Claim, path: str) -> bool:
    """Says whether the whole file is about how the check runs, and is no part of what it tests."""
    if layout.is_test(referee.snapshots, path, base, patch) or _changes_runner(referee, base, patch, path):
        return True
    if edited_tests.has_inline_tests(referee.snapshots, patch, path):
        return False
    return check_files.steers(claim.command, path, referee.snapshots.read(base, path) or b"")


def try_suite(referee: Referee, base: str, candidate: Candidate, patched: str, red: Collection[str]) -> None:
    """Holds the patch, with its tests, to the suite."""
    candidate.with_tests = patched
    candidate.unproved = None
    try:
        referee = other_suites.added_to(referee, base, patched)
        if not referee.settings.suite:
            return
        suite = losses.judge(referee, base, patched, red)
        if suite.green and not candidate.mends_tests:
            suite = _with_old_tests(referee, base, candidate, suite)
        if suite.green:
            suite = old_tests.hidden_by_harness(referee, base, patched) or suite
    except CannotRun as why:
        candidate.unproved = Unproved(str(why))
        candidate.unrunnable = True
        return
    candidate.suite = suite
    if not suite.green:
        reason = f"With the patch, the suite is not green: {suite.reason}"
        candidate.unproved = Unproved(reason, suite.failures or suite.output)


def _with_old_tests(referee: Referee, base: str, candidate: Candidate, suite: SuiteResult) -> SuiteResult:
    """Old tests must also pass as they were, unless a check names their file. Those are then shown in the report."""
    patched = candidate.with_tests
    as_they_were = old_tests.on_new_code(referee, base, patched, suite)
    if not as_they_were or as_they_were.green:
        return suite
    edits = edited_tests.between(referee.snapshots, base, patched)
    edited = [path for path, edit in edits.items() if edited_tests.rewrites_tests(edit)]
    if not edited:
        return as_they_were
    lane = referee.run.steps[candidate.step].step.lane
    declared = {path for claim in referee.run.lane_claims(lane) for path in claim.files}
    undeclared = [path for path in edited if path not in declared]
    if undeclared:
        result = losses.judge(referee, base, old_tests.restored(referee, base, patched, undeclared))
        if not result.green:
            result.reason += (
                f" (with {', '.join(undeclared)} unchanged; a test that was wrong belongs in `check.files`)"
            )
            return result
    candidate.broken_tests = as_they_were.lost or [as_they_were.reason]
    return suite
