"""What the trials of a check, before and after a patch or a change, mean."""

from __future__ import annotations

import dataclasses

from beeteam.proof.commands import NOT_STARTED
from beeteam.proof.trials import Goal, Trial
from beeteam.run.checks import Kind, Standing

_ENDED = ("passes", "fails", "fails otherwise")


def refutes(trial: Trial) -> bool:
    """Says whether the check passed with no test skipped, since a skipped one may be the very one that matters."""
    return trial.outcome == "passes" and not trial.skipped


def needs_the_base(after: Trial) -> bool:
    """Says whether a trial without the change could add anything to this one with it."""
    was_started = after.runs > 0
    return was_started and not refutes(after)


def before_change(before: Trial, after: Trial) -> Trial:
    """Returns the trial without the change, as a failure if it lacked only a program that the change adds."""
    if before.outcome == "not run" and before.code in NOT_STARTED and after.outcome == "fails":
        return dataclasses.replace(before, outcome="fails otherwise")
    return before


def of_project(trial: Trial) -> Standing:
    """Judges a claim that the project has a fault."""
    if trial.outcome == "fails":
        return "proved"
    if refutes(trial):
        return "refuted"
    return "quoted"


def of_change(before: Trial, after: Trial, *, is_patch: bool) -> tuple[Standing, Kind]:
    """Judges a claim that a patch or a change has a fault. One that could not be tested stays merely quoted."""
    if refutes(after):
        return "refuted", ""
    if _is_regression(before, after):
        return "proved", "regression"
    if before.outcome == "fails" and after.outcome == "fails":
        if is_patch:
            return "proved", "gap"
        return "older", "older"
    if before.outcome == "fails otherwise" and after.outcome == "fails":
        return "proved", "new fault"
    return "quoted", ""


def goal_of_mending(before: Trial, after: Trial) -> Goal:
    """Returns what a later patch must reach to mend the fault that the check showed in an earlier one."""
    goal = Goal.after(after)
    tests = sorted({*goal.tests, *_lost(before, after)})
    return dataclasses.replace(goal, tests=tests, excused=sorted(set(before.failing) - set(tests)))


def _is_regression(before: Trial, after: Trial) -> bool:
    if before.outcome not in _ENDED or after.outcome == "flaky" or not after.runs:
        return False
    if after.code is None and before.code is not None:  # It ended without the change, and hangs with it.
        return True
    return bool(_lost(before, after)) or (before.outcome == "passes" and after.outcome != "passes")


def _lost(before: Trial, after: Trial) -> set[str]:
    return set(before.passing).intersection([*after.failing, *after.skipped])
