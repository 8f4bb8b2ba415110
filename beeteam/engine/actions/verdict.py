"""The engine's latest verdict on the claims of one lane, as it is stored."""

from __future__ import annotations

from pydantic import BaseModel

from beeteam.engine.states import verdict_name
from beeteam.report.proof import Proof, Result
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder

_OF_A_BUG = {"root_cause", "check"}


class LaneVerdict(BaseModel):
    outcome: str = "unproved"  # one of recipe.OUTCOMES
    proof: Proof = Proof()
    results: dict[str, Result] = {}  # by the finding's id
    reruns: dict[str, bool] = {}  # for the checks of an earlier review: whether each still fails
    feedback: str = ""  # what a solver must mend
    solver: str = ""  # the step whose patch was chosen
    base: str = ""
    patched: str = ""  # the base with that patch and its tests, if the patch makes its check pass


def seeks_a_bug(run: Run) -> bool:
    """Whether the run has a bug to prove as a whole. Any other run has only findings, each judged by itself."""
    if run.recipe.on_change:
        return run.recipe.has_solver
    asked = {name for step in run.recipe.steps for name in step.returns}
    claimed = any(not claim.finding for claim in run.lane_claims(""))
    return run.recipe.about == "bugs" or claimed or bool(asked & _OF_A_BUG)


def to_save(verdict: LaneVerdict, lane: str) -> dict[str, object]:
    """The last verdict that has a patch is kept as well, so that a later attempt that fails does not lose it."""
    names = [verdict_name(lane), *([_kept_name(lane)] if verdict.patched else [])]
    return dict.fromkeys(names, verdict.model_dump())


def stored_verdict(folder: RunFolder, lane: str) -> LaneVerdict:
    return LaneVerdict.model_validate(folder.load(verdict_name(lane)) or {})


def last_with_patch(folder: RunFolder, lane: str) -> LaneVerdict:
    return LaneVerdict.model_validate(folder.load(_kept_name(lane)) or {})


def final_verdict(folder: RunFolder, run: Run, lane: str) -> LaneVerdict:
    """The verdict that counts. One on claims that a redo or a conflict has since dropped does not."""
    claims, latest, kept = run.lane_claims(lane), stored_verdict(folder, lane), last_with_patch(folder, lane)
    if not claims or (lane in run.bugs and run.bugs[lane].base not in ("", latest.base)):
        return LaneVerdict()
    if latest.patched or not any(claim.frozen and claim.step == kept.solver for claim in claims):
        return latest
    kept.proof.why += " A later attempt gave no patch that holds, so this is the one before it."
    return kept


def _kept_name(lane: str) -> str:
    return f"proof/patched-{lane}"
