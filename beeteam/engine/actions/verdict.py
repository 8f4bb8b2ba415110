"""The engine's latest verdict on the claims of one lane, as it is stored."""

from __future__ import annotations

from pydantic import BaseModel

from beeteam.engine.states import verdict_name
from beeteam.report.proof import Proof, Result
from beeteam.store.runs import RunFolder


class LaneVerdict(BaseModel):
    outcome: str = "unproved"  # one of recipe.OUTCOMES
    proof: Proof = Proof()
    results: dict[str, Result] = {}  # by the finding's id
    reruns: dict[str, bool] = {}  # for the checks of an earlier review: whether each still fails
    feedback: str = ""  # what a solver must mend
    solver: str = ""  # the step whose patch was chosen
    base: str = ""
    patched: str = ""  # the base with that patch and its tests, if the patch makes its check pass


def stored_verdict(folder: RunFolder, lane: str) -> LaneVerdict:
    return LaneVerdict.model_validate(folder.load(verdict_name(lane)) or {})
