"""The steps that the engine runs with no model, and when each has something to do.

A recipe names one with `run`. Its code is the file of that name in engine/actions/.
"""

from __future__ import annotations

from collections.abc import Callable

from beeteam.run import issues
from beeteam.run.state import Run


def _has_a_suite(run: Run, lane: str) -> bool:
    return run.settings.proof.suite is not None


def _has_bugs_to_find(run: Run, lane: str) -> bool:
    if run.bugs:
        return False
    return "--failing" in run.settings.options or bool(issues.named_in(run.task))


def _has_new_claims(run: Run, lane: str) -> bool:
    return run.claimed[lane] > run.judged[lane] and run.has_claims(lane)


def _has_a_check_to_bisect(run: Run, lane: str) -> bool:
    return bool(run.settings.proof.bisect_seconds and run.lane_claims(lane))


def _is_about_a_change(run: Run, lane: str) -> bool:
    return run.recipe.on_change


def _has_several_bugs(run: Run, lane: str) -> bool:
    return len(run.bugs) > 1


# Each action, with its precondition. A step whose precondition does not hold is skipped.
ACTIONS: dict[str, Callable[[Run, str], bool]] = {
    "rehearse": _has_a_suite,  # shows that the suite runs in a copy as it does in the project
    "baseline": _has_a_suite,  # runs the suite on the project as it was at the start
    "bugs": _has_bugs_to_find,  # makes one bug of each issue in the task, or of each group of failing tests
    "checks": _has_new_claims,  # runs the checks of earlier handoffs, without and with the patch or the change
    "change": _is_about_a_change,  # gives the user's own change the part of a proof that needs no model
    "bisect": _has_a_check_to_bisect,  # finds the commit from which a reproduced check fails
    "stack": _has_several_bugs,  # puts the patches of several bugs together, and proves the whole
}
