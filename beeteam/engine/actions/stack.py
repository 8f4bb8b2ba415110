"""`run: stack` puts the proved patches of several bugs together, and proves the whole."""

from __future__ import annotations

from typing import NamedTuple, Optional

from pydantic import BaseModel

from beeteam.engine.actions import claim_proof, patch_proof, stack_sweeps
from beeteam.engine.actions.done import Done
from beeteam.engine.actions.feedback import describe, with_output
from beeteam.engine.actions.patch_proof import Candidate, Reproduction
from beeteam.engine.actions.verdict import LaneVerdict, final_verdict
from beeteam.engine.referee import losses, other_suites, trials
from beeteam.engine.referee.running import Referee
from beeteam.proof import checks, layout
from beeteam.proof.sweep.behaviour import Behaviour, total
from beeteam.proof.trials import Trial
from beeteam.repo.merging import merge_lines
from beeteam.repo.snapshots import Conflict
from beeteam.report.proof import SuiteResult
from beeteam.run.claims import Claim
from beeteam.run.events.proof import Rebased
from beeteam.run.flow import repeats
from beeteam.store import side_files
from beeteam.text import count, fenced, one_line

_MAX_DIFF = 6000


class _Layer(NamedTuple):
    lane: str
    before: str
    after: str


class Stacked(BaseModel):
    """What became of each lane's proved patch when they were put together."""

    layers: list[_Layer] = []
    covered: list[str] = []  # the lanes whose bug another lane's patch mends
    conflicts: dict[str, str] = {}  # why, by lane
    suite: Optional[SuiteResult] = None
    behaviour: Optional[Behaviour] = None  # what the sweeps of the mended bugs show about the whole
    unswept: list[str] = []


STACKED = side_files.for_model("proof/stack", Stacked)


def run(referee: Referee) -> Done:
    """Stacks the proved patches, and sends back those that conflict with the others."""
    verdicts = {lane: final_verdict(referee.folder, referee.run, lane) for lane in referee.run.bugs}
    proved = {lane: verdict for lane, verdict in verdicts.items() if verdict.proof.state == "proved"}
    stack = _Stack(referee, proved)
    layers = stack.build()
    top = layers[-1].after if layers else referee.start
    # Two issues may well describe one bug.
    covered = [lane for lane in stack.left_out if layers and stack.objection([lane], top) is None]
    conflicts = {lane: why for lane, why in stack.left_out.items() if lane not in covered}
    going_back = [
        lane for lane in conflicts if repeats.may_come_back(referee.run, referee.run.steps[proved[lane].solver])
    ]
    stacked = Stacked(layers=layers, covered=covered, conflicts=conflicts, suite=stack.suite)
    _add_behaviour(referee, proved, stacked, top)
    summary = f"{count(len(layers), 'patch', 'patches')} proved together"
    if conflicts:
        summary += f", {len(conflicts)} in conflict"
    return Done(
        summary,
        outcomes={**dict.fromkeys(proved, "proved"), **dict.fromkeys(conflicts, "conflict")},
        feedback={lane: _feedback(referee, proved[lane], conflicts[lane]) for lane in going_back},
        events=[Rebased(lane, top) for lane in going_back],
        saved={STACKED: stacked},
    )


def _add_behaviour(referee: Referee, proved: dict[str, LaneVerdict], stacked: Stacked, top: str) -> None:
    lanes = [*(layer.lane for layer in stacked.layers), *stacked.covered]
    results = [result for lane in lanes for result in stack_sweeps.of_lane(referee, lane, proved[lane], top)]
    stacked.behaviour = total([result.behaviour for result in results if result.behaviour])
    stacked.unswept = [
        f"The sweep of {result.step} counts for nothing: {one_line(str(result.failure), 500).rstrip('.')}."
        for result in results
        if result.failure
    ]


class _Stack:
    def __init__(self, referee: Referee, proved: dict[str, LaneVerdict]) -> None:
        self.referee = referee
        self.proved = proved
        self.left_out: dict[str, str] = {}  # why, by lane
        self.suite: SuiteResult | None = None

    def build(self) -> list[_Layer]:
        """Returns the layers that hold together. Each layer that breaks the whole is left out."""
        while True:
            layers = self._merged()
            why = self._fault(layers) if layers else None
            if why is None:
                return layers
            self._leave_out_first_breaking(layers, why)

    def _leave_out_first_breaking(self, layers: list[_Layer], why: str) -> None:
        """Finds by halving the first layer with which the stack does not hold. `why` is the fault of the whole."""
        holds = 0
        breaks = len(layers)
        while breaks - holds > 1:
            middle = (holds + breaks) // 2
            fault = self._fault(layers[:middle])
            if fault is None:
                holds = middle
            else:
                breaks = middle
                why = fault
        self.left_out[layers[breaks - 1].lane] = why

    def _merged(self) -> list[_Layer]:
        """Merges the patches one by one. A patch that was made again on top of the others comes after them."""
        layers = []
        top = self.referee.start
        for lane in sorted(self.proved, key=lambda lane: self.proved[lane].base != self.referee.start):
            if lane not in self.left_out:
                try:
                    merged = _merge(self.referee, self.proved[lane].base, top, self.proved[lane].patched)
                except Conflict as conflict:
                    self.left_out[lane] = (
                        f"It changes the same lines as another bug's patch, in {', '.join(conflict.paths)}."
                    )
                    continue
                layers.append(_Layer(lane, top, merged))
                top = merged
        return layers

    def _fault(self, layers: list[_Layer]) -> str | None:
        """Returns why these layers do not hold together, or None if they do."""
        top = layers[-1].after
        lanes = [layer.lane for layer in layers]
        why = self.objection(lanes, top)
        if why is not None:
            return why
        referee = other_suites.added_to(self.referee, self.referee.start, top)
        if not referee.settings.suite:
            return None
        red = [test for lane in lanes for test in referee.run.bugs[lane].tests]
        self.suite = losses.judge(referee, referee.start, top, red)
        if self.suite.green:
            return None
        shown = self.suite.failures or self.suite.output
        return with_output(f"With all patches, the suite is not green: {self.suite.reason}", shown)

    def objection(self, lanes: list[str], top: str) -> str | None:
        """Returns the first thing that a check or a sweep holds against `top` as the mend of these lanes, or None."""
        for lane in lanes:
            for claim in self._passed(lane):
                trial = self._trial(lane, claim, top)
                if trial.outcome != "passes":
                    return with_output(describe(claim, trial, "With all patches"), trial.output)
        return stack_sweeps.fault(self.referee, self.proved, lanes, top)

    def _trial(self, lane: str, claim: Claim, top: str) -> Trial:
        """Holds the whole to the goal that the lane's own patch had to reach."""
        referee = self.referee
        verdict = self.proved[lane]
        if claim.about == "project":
            whole = Candidate(verdict.solver, top, mends_tests=bool(verdict.proof.changed_tests))
            shown = Reproduction(claim, trials.trial(referee, claim, verdict.base))
            return patch_proof.on_patch(referee, verdict.base, whole, shown)
        tried = claim_proof.of_change(referee, claim, referee.subject(lane))
        return trials.trial(referee, tried.claim, top, checks.goal_of_mending(tried.before, tried.after))

    def _passed(self, lane: str) -> list[Claim]:
        """Returns the checks that the lane's patch made pass."""
        verdict = self.proved[lane]
        mended = [check for check in verdict.proof.checks if check.after == "passes" and check.before != "not run"]
        passed = {(check.step, check.id, check.command) for check in mended}
        claims = self.referee.run.lane_claims(lane)
        return [claim for claim in claims if (claim.step, claim.finding, claim.command) in passed]


def _merge(referee: Referee, base: str, ours: str, theirs: str) -> str:
    """Patches often add their tests at the same place. Both are then kept, if a suite can show that this works."""
    snapshots = referee.snapshots
    try:
        return snapshots.merge(base, ours, theirs)
    except Conflict as conflict:
        both = {path: _keep_both(referee, path, base, ours, theirs) for path in conflict.paths}
        if not (referee.settings.suite and all(both.values())):
            raise
    return referee.with_files(snapshots.merge(base, ours, snapshots.overlay(theirs, base, both)), both)


def _keep_both(referee: Referee, path: str, base: str, ours: str, theirs: str) -> bytes:
    """Returns a test file with the lines of both sides. It is empty for any other file, or one that a side lacks."""
    snapshots = referee.snapshots
    versions = [snapshots.read(snapshot, path) or b"" for snapshot in (base, ours, theirs)]
    if not (all(versions) and layout.is_test(snapshots, path, base)):
        return b""
    return merge_lines(snapshots.objects, *versions, keep_both=True) or b""


def _feedback(referee: Referee, verdict: LaneVerdict, why: str) -> str:
    diff = referee.snapshots.readable_diff(verdict.base, verdict.patched).decode("utf-8", "replace")[:_MAX_DIFF]
    return (
        f"This bug's patch was proved by itself, but does not hold together with those of the other bugs. {why}\n"
        f"Your copy now has their patches and not this one. Make it again on top of them:\n{fenced(diff, 'diff')}"
    )
