"""Ends a lane's verdict: its outcome, the sentence that follows the result, and what the solver is told."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from beeteam.engine.actions.feedback import describe, how_to_reproduce, with_output
from beeteam.engine.actions.patch_proof import Candidate, Reproduction, Unproved
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.report.proof import FindingResult, Proof
from beeteam.text import count, one_line


def from_findings(verdict: LaneVerdict) -> None:
    """Concludes a lane that has only findings, and no bug to prove as a whole."""
    proved = [result.kind for result in verdict.results.values() if result.standing == "proved"]
    if "regression" in proved:
        verdict.outcome = "regression"
    elif proved:
        verdict.outcome = "reproduced"


def not_reproduced(verdict: LaneVerdict, tried: Sequence[Reproduction], *, may_try_another: bool) -> None:
    """Concludes that no check shows the bug. `may_try_another` says whether the user would allow another command."""
    unsound = [reproduction for reproduction in tried if reproduction.trial.outcome != "fails"]
    if not unsound:
        verdict.proof.why = "No check shows the bug."
        return
    claim, trial = unsound[-1]
    verdict.proof.why = describe(claim, trial, "Without any patch")
    verdict.feedback = with_output(f"{verdict.proof.why} {how_to_reproduce(claim, trial)}", trial.output)
    if trial.outcome == "not run":
        verdict.proof.why += f" {one_line(trial.output, 400)}"
        if trial.code is None and not may_try_another:  # The copy or the user stands in the way, and not the command.
            verdict.outcome = "unrunnable"


def without_a_patch(verdict: LaneVerdict) -> None:
    """Concludes that the bug is shown, and that nothing mends it."""
    verdict.outcome = verdict.proof.state = "reproduced"
    verdict.proof.why = "The check fails as expected. There is no patch."
    verdict.feedback = "The check reproduces the bug, but your copy has no other change. Mend the cause there."


def patch_refused(verdict: LaneVerdict, chosen: Candidate, unproved: Unproved) -> None:
    """Concludes that even the best patch is not proved."""
    verdict.outcome = "unrunnable" if chosen.unrunnable else "reproduced"
    verdict.proof.state = "reproduced"
    verdict.proof.why = unproved.why
    verdict.feedback = "\n\n".join(filter(None, [with_output(unproved.why, unproved.output), verdict.feedback]))


def patch_holds(verdict: LaneVerdict, chosen: Candidate) -> None:
    """Concludes on a patch that passes its check and the suite, given the faults that are still open."""
    proof = verdict.proof
    if any(fault.kind == "regression" for fault in proof.open):
        patch_regresses(verdict)
    else:
        verdict.outcome = "gap" if proof.open else "proved"
        proof.state = "proved"
        suite = "there is no suite to run"
        if chosen.suite:
            suite = chosen.suite.summary
        sentences = [f"The check fails without the patch and passes with it, and {suite}."]
        if proof.open:
            sentences.append(f"It still has {count(len(proof.open), 'gap')}.")
        if chosen.mends_tests:
            sentences.append("The patch changes only tests.")
        proof.why = " ".join([*sentences, *caveats(proof, verdict.results.values())])


def patch_regresses(verdict: LaneVerdict) -> None:
    """Concludes that a patch which passes its check and the suite has an open regression."""
    verdict.outcome = "regression"
    verdict.proof.state = "reproduced"
    verdict.proof.why = "The patch makes its check pass, but breaks something that worked before."


def caveats(proof: Proof, results: Iterable[FindingResult]) -> list[str]:
    """Returns the sentences on what a proof has not seen, for the result's own line."""
    unsettled = [result.check for result in results if result.standing == "quoted" and result.check]
    not_run = [check for check in unsettled if check.before == check.after == "not run"]
    sentences = []
    if proof.broken_tests:
        sentences.append(f"{count(len(proof.broken_tests), 'old test')} would not pass unchanged.")
    elif proof.changed_tests:
        sentences.append(f"Old tests are changed in {count(len(proof.changed_tests), 'place')}.")
    if not_run:
        sentences.append(f"{count(len(not_run), 'other check')} could not be run.")
    if len(unsettled) > len(not_run):
        sentences.append(f"{count(len(unsettled) - len(not_run), 'other check')} settled nothing.")
    return sentences + [caveat for suite in proof.suites for caveat in suite.caveats]
