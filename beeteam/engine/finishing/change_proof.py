"""Puts together the proof of the user's own change: what the engine found alone, and what a challenger showed."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from beeteam.engine.actions.change import verdicts
from beeteam.engine.actions.change.verdicts import ChangeVerdict
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.report.proof import FindingResult, Objection, Proof, SuiteResult
from beeteam.text import count, one_line


def combined(examined: ChangeVerdict, challenged: LaneVerdict) -> Proof:
    """Returns the one proof. A regression breaks the change, and a sweep that finds no difference proves it."""
    parts_of_challenge = ("checks", "behaviour", "unswept")
    proof = examined.proof.model_copy(update={name: getattr(challenged.proof, name) for name in parts_of_challenge})
    proof.why = verdicts.summary(examined)
    results = challenged.results.items()
    proof.open = [Objection(id=id, kind="regression") for id, result in results if result.kind == "regression"]
    behaviour = proof.behaviour
    if proof.open and proof.state != "broken":
        proof.state = "broken"
        proof.why = f"A run shows {count(len(proof.open), 'regression')}: what worked without the change fails with it."
    elif proof.state == "unproved" and behaviour and not behaviour.changed and _suite_allows(examined):
        proof.state = "proved"
        proof.why = _no_difference(behaviour, examined.proof.suites)
    unrun = [check for check in proof.checks if check.after in ("not run", "timed out", "flaky")]
    if unrun:
        proof.why += f" {count(len(unrun), 'check')} of the challenger's gave no result."
    return proof


def _no_difference(behaviour: Behaviour, suites: Sequence[SuiteResult]) -> str:
    swept = count(behaviour.inputs - behaviour.unstable, "input")
    suite = "there is no suite to run"
    if suites:
        suite = suites[0].summary
    sentences = [f"A sweep that reaches the change finds no difference in {swept}, and {suite}."]
    if behaviour.unreached:
        sentences.append(f"It was not shown to reach {count(len(behaviour.unreached), 'part')} of the change.")
    return " ".join([*sentences, *(caveat for result in suites for caveat in result.caveats)])


def _suite_allows(examined: ChangeVerdict) -> bool:
    """A suite that exists and could not be run may well have been broken."""
    return bool(examined.proof.suites) or examined.has_no_suite


def lost_tests(proof: Proof) -> dict[str, FindingResult]:
    """Returns the tests that the change breaks as one finding, so that the fix team can be given them."""
    if not proof.suites or proof.suites[0].green:
        return {}
    finding = _finding(proof.suites[0])
    return {finding.id: FindingResult(standing="proved", kind="regression", finding=finding)}


def _finding(suite: SuiteResult) -> Finding:
    return Finding(
        id=hashlib.sha256(suite.reason.encode("utf-8", "replace")).hexdigest()[:6],
        title=one_line(f"With the change, {suite.reason}", 200),
        severity="high",
        standing="proved",
        fix="Make these tests pass, and keep what the change is for.",
        evidence=[Evidence(command=suite.command, output=(suite.failures or suite.output)[-1500:])],
    )


def adds_coverage(as_given: ChangeVerdict, with_tests: ChangeVerdict) -> bool:
    """Says whether a worker's tests pass, and notice a part of the change that no test noticed before."""
    if not with_tests.with_tests or with_tests.not_run or with_tests.proof.state == "broken":
        return False
    left = list(with_tests.proof.untested)
    if with_tests.proof.own_tests:
        left += with_tests.proof.own_tests.not_tried
    return len(left) < len(as_given.proof.untested)
