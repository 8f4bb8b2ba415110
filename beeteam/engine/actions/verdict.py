"""The engine's latest verdict on the claims of one lane, as it is stored."""

from __future__ import annotations

from typing import Optional

from pydantic import BaseModel

from beeteam.report.proof import FindingResult, Proof
from beeteam.run.state import Run
from beeteam.run.sweeps import Loan
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile

_OF_A_BUG = {"root_cause", "check"}


class LaneVerdict(BaseModel):
    outcome: str = "unproved"  # one of recipe.OUTCOMES
    proof: Proof = Proof()
    results: dict[str, FindingResult] = {}  # by the finding's id
    reruns: dict[str, bool] = {}  # for the checks of an earlier review: whether each still fails
    feedback: str = ""  # what a solver must mend
    loan: Optional[Loan] = None  # the sweep that goes to it with that feedback
    solver: str = ""  # the step whose patch was chosen
    base: str = ""
    patched: str = ""  # the base with that patch and its tests, if the patch makes its check pass
    other: str = ""  # the same for the patch of another round, which the user may take instead

    @property
    def holds_its_checks(self) -> bool:
        """Whether it has a patch that passes its author's checks and the suite, whatever others have found."""
        return bool(self.patched) and self.outcome in ("proved", "gap", "regression")


LATEST = side_files.for_model("proof/lane-{}", LaneVerdict)
_BEST_WITH_PATCH = side_files.for_model("proof/patched-{}", LaneVerdict)


def seeks_a_bug(run: Run) -> bool:
    """Says whether the run has a bug to prove as a whole. Any other has only findings, each judged by itself."""
    if run.recipe.on_change:
        return run.recipe.has_solver
    asked = {name for step in run.recipe.steps for name in step.returns}
    claimed = any(not claim.finding for claim in run.lane_claims(""))
    return run.recipe.about == "bugs" or claimed or bool(asked & _OF_A_BUG)


def to_save(latest: LaneVerdict, offered: LaneVerdict, lane: str) -> dict[SideFile[LaneVerdict], LaneVerdict]:
    """Returns the side files to write.

    The verdict on the best patch of all rounds is kept as well, so that a later attempt does not lose it.
    """
    saved = {LATEST.of(lane): latest}
    if offered.patched:
        saved[_BEST_WITH_PATCH.of(lane)] = offered
    return saved


def stored_verdict(folder: RunFolder, lane: str) -> LaneVerdict:
    """Returns the latest verdict on the lane, or an empty one."""
    return LATEST.of(lane).read(folder) or LaneVerdict()


def best_with_patch(folder: RunFolder, lane: str) -> LaneVerdict:
    """Returns the verdict on the lane's best patch of all rounds, or an empty one."""
    return _BEST_WITH_PATCH.of(lane).read(folder) or LaneVerdict()


def final_verdict(folder: RunFolder, run: Run, lane: str) -> LaneVerdict:
    """Returns the verdict that counts. One on claims that a redo or a conflict has since dropped does not."""
    claims = run.lane_claims(lane)
    latest = stored_verdict(folder, lane)
    best = best_with_patch(folder, lane)
    if not run.has_claims(lane) or (lane in run.bugs and run.bugs[lane].base not in ("", latest.base)):
        return LaneVerdict()
    if not any(claim.frozen and claim.step == best.solver for claim in claims):
        return latest
    if best.patched != latest.patched:
        best.proof.why += " A later attempt gave no better patch, so this is an earlier one."
    return best
