"""Gives the verdict on all the claims and patches of one lane."""

from __future__ import annotations

import dataclasses

from beeteam.engine.actions import already_mended, bound, claim_proof, conclusions, objections, patch_proof, patch_tests
from beeteam.engine.actions.claim_proof import NOT_RUN, OPEN, Tried
from beeteam.engine.actions.feedback import with_output
from beeteam.engine.actions.patch_proof import Candidate, Reproduction
from beeteam.engine.actions.verdict import LaneVerdict, seeks_a_bug
from beeteam.engine.handoffs import findings
from beeteam.engine.referee import linters, old_tests, trials
from beeteam.engine.referee.running import Referee
from beeteam.proof import checks
from beeteam.report.proof import FindingResult, Objection, Rival
from beeteam.run.claims import Claim
from beeteam.store import approvals
from beeteam.text import code_span


def judge(referee: Referee, lane: str) -> LaneVerdict:
    """Tests each claim and each patch that the lane's handoffs have made so far."""
    return _Judging(referee, lane).judge()


class _Judging:
    def __init__(self, referee: Referee, lane: str) -> None:
        self.referee = referee
        self.lane = lane
        self.run = referee.run
        self.subject = referee.subject(lane)
        self.base = self.subject.base
        claims = self.run.lane_claims(lane)
        self.on_users_change = [
            claim for claim in claims if claim.about == "earlier" or self.run.judges_users_change(claim.step)
        ]
        self.claims = [claim for claim in claims if claim not in self.on_users_change]
        self.findings = findings.so_far(referee.folder, self.run, lane)
        self.verdict = LaneVerdict(base=self.base)
        self.open_claims: list[Claim] = []  # those that go back to the solver

    def judge(self) -> LaneVerdict:
        for claim in self.on_users_change:
            self._judge_on_users_change(claim)
        if self.subject.is_users:
            conclusions.from_findings(self.verdict)
        else:
            self._judge_bug()
        return self.verdict

    def _judge_on_users_change(self, claim: Claim) -> None:
        change = self.referee.users_change()
        if claim.about != "earlier":
            self._keep(claim_proof.of_change(self.referee, claim, change))
            return
        standing = checks.of_project(trials.trial(self.referee, claim, change.candidate))
        if standing != "quoted":
            self.verdict.reruns[claim.finding] = standing == "proved"

    def _judge_bug(self) -> None:
        referee = self.referee
        verdict = self.verdict
        of_project = [claim for claim in self.claims if claim.about == "project"]
        on_base = [Reproduction(claim, trials.trial(referee, claim, self.base)) for claim in of_project]
        of_the_bug = [reproduction for reproduction in on_base if self._is_about_the_bug(reproduction.claim)]
        reproduced = self._reproduced(of_the_bug)
        of_patches = [claim for claim in self.claims if claim.about == "change"]
        objected = [claim_proof.of_change(referee, claim, self.subject) for claim in of_patches]
        candidates = self._candidates(reproduced)
        chosen = self._choose(candidates, reproduced, objected)
        for reproduction in on_base:
            self._judge_on_project(reproduction, chosen)
        for objection in objected:
            self._judge_objection(objection, chosen)
        verdict.feedback += objections.new_tests(referee.snapshots, self.open_claims)
        if not seeks_a_bug(self.run):
            conclusions.from_findings(verdict)
        elif not reproduced and already_mended.by_users_change(referee, of_the_bug):
            verdict.outcome = already_mended.OUTCOME
            verdict.proof.why = already_mended.WHY
        elif not reproduced:
            may_try_another = bool(approvals.prefixes(referee.folder.path))
            conclusions.not_reproduced(verdict, of_the_bug, may_try_another=may_try_another)
        elif not chosen:
            conclusions.without_a_patch(verdict)
        else:
            self._conclude(chosen, reproduced)
        if len(candidates) > 1:
            verdict.proof.rivals = [_rival(candidate, candidate is chosen, reproduced) for candidate in candidates]

    def _judge_on_project(self, reproduction: Reproduction, chosen: Candidate | None) -> None:
        """Keeps how a check does without any patch and, if it fails there, with the chosen one."""
        claim, before = reproduction
        after = NOT_RUN
        if chosen and before.outcome == "fails":
            after = patch_proof.on_patch(self.referee, self.base, chosen, reproduction)
        self._keep(claim_proof.of_project(claim, before, after))

    def _is_about_the_bug(self, claim: Claim) -> bool:
        """A finding's check stands in for the bug's own if no handoff has one, and its step was to find the cause."""
        if not claim.finding:
            return True
        return all(other.finding for other in self.claims) and "root_cause" in self.run.steps[claim.step].step.returns

    def _reproduced(self, of_the_bug: list[Reproduction]) -> list[Reproduction]:
        """Returns the checks that fail without a patch.

        A solver must bring a check that fails, whatever others have shown.
        """
        unsound = [claim for claim, trial in of_the_bug if trial.outcome != "fails"]
        if any(not claim.finding and self.run.steps[claim.step].step.solves for claim in unsound):
            return []
        return [reproduction for reproduction in of_the_bug if reproduction.trial.outcome == "fails"]

    def _candidates(self, reproduced: list[Reproduction]) -> list[Candidate]:
        """Tries each patch on the checks that fail. If the recipe has a solver, only its patch counts."""
        if not reproduced:
            return []
        steps = [progress for progress in self.run.steps.values() if progress.step.lane == self.lane]
        authors = [progress for progress in steps if progress.step.solves] or steps
        with_patch = [author.step.id for author in authors if author.patch]
        return [patch_proof.try_patch(self.referee, self.base, step, reproduced) for step in with_patch]

    def _choose(
        self, candidates: list[Candidate], reproduced: list[Reproduction], objected: list[Tried]
    ) -> Candidate | None:
        """Of the patches that pass the most checks, returns the smallest that also keeps the suite green."""

        def rank(candidate: Candidate) -> tuple[bool, bool, int, int]:
            counts = self.referee.snapshots.line_counts(self.base, candidate.patch)
            size = sum(added + removed for _, added, removed in counts)
            # A patch that mends the code goes before one that makes the test agree with it.
            return not candidate.holds, candidate.mends_tests, -candidate.passed, size

        ranked = sorted(candidates, key=rank) if len(candidates) > 1 else candidates
        red = []
        if self.lane in self.run.bugs:
            red = self.run.bugs[self.lane].tests
        for candidate in ranked:
            if not candidate.holds:
                continue
            for patched in self._with_tests(candidate, reproduced, objected):
                patch_proof.try_suite(self.referee, self.base, candidate, patched, red)
                if candidate.holds:
                    return candidate
        return ranked[0] if ranked else None

    def _with_tests(self, candidate: Candidate, reproduced: list[Reproduction], objected: list[Tried]) -> list[str]:
        """Returns the patch with each choice of tests that it could come with, the fullest first."""
        results = [(claim, after) for (claim, _), after in zip(reproduced, candidate.trials)]
        for objection in objected:
            if objection.kind in OPEN:
                now = claim_proof.on_later_patch(self.referee, objection, self.base, candidate.patch)
                results.append((now.claim, now.after))
        passing = [claim for claim, trial in results if trial.outcome == "passes"]
        failing = [claim for claim, trial in results if trial.outcome != "passes"]
        return patch_tests.versions(self.referee, candidate.patch, candidate.step, passing, failing)

    def _judge_objection(self, tried: Tried, chosen: Candidate | None) -> None:
        """A claim about an earlier patch is tried on the chosen one too. What stays open goes back to the solver."""
        if tried.kind == "gap" and self._is_other_bug(tried.claim):
            tried = dataclasses.replace(tried, standing="older", kind="older")
        if chosen and chosen.holds:
            tried = claim_proof.on_later_patch(self.referee, tried, self.base, chosen.patch)
        self._keep(tried)
        claim = tried.claim
        if tried.kind not in OPEN or (tried.kind != "regression" and claim.finding in self.run.declined_gaps):
            return
        self.verdict.feedback += objections.describe(tried, self.findings.get(claim.finding))
        self.open_claims.append(claim)

    def _is_other_bug(self, claim: Claim) -> bool:
        return claim.finding in self.findings and self.findings[claim.finding].other_bug

    def _keep(self, tried: Tried) -> None:
        """Adds a tried claim to the verdict."""
        result = tried.result()
        id = tried.claim.finding
        if result not in self.verdict.proof.checks:
            self.verdict.proof.checks.append(result)
        if id:
            finding = self.findings.get(id)
            self.verdict.results[id] = FindingResult(
                standing=tried.standing, kind=tried.kind, check=result, finding=finding
            )

    def _conclude(self, chosen: Candidate, reproduced: list[Reproduction]) -> None:
        verdict = self.verdict
        proof = self.verdict.proof
        verdict.solver = chosen.step
        proof.suites = [chosen.suite] if chosen.suite else []
        if chosen.holds or chosen.unrunnable:
            verdict.patched = chosen.with_tests
            proof.changed_tests = old_tests.changes(self.referee, self.base, chosen.with_tests, chosen.broken_tests)
            proof.removed_tests = chosen.suite.removed if chosen.suite else []
            proof.broken_tests = chosen.broken_tests
            proof.lints = linters.judged(self.referee, self.base, chosen.with_tests)
        if chosen.unproved:
            conclusions.patch_refused(verdict, chosen, chosen.unproved)
        else:
            self._list_faults(chosen, reproduced)
            conclusions.patch_holds(verdict, chosen)
            if verdict.feedback:
                verdict.feedback += bound.advice(bound.source_lines(self.referee.snapshots, self.base, chosen.patch))

    def _list_faults(self, chosen: Candidate, reproduced: list[Reproduction]) -> None:
        """Lists the faults that the patch leaves, as open or as declined."""
        proof = self.verdict.proof
        of_the_patch = {claim.finding for claim in self.claims}
        results = {id: result for id, result in self.verdict.results.items() if id in of_the_patch}
        faults = [Objection(id=id, kind=result.kind) for id, result in results.items() if result.kind in OPEN]
        for (claim, before), after in zip(reproduced, chosen.trials):
            if after.outcome != "passes":
                kind = checks.of_change(before, after, is_patch=True)[1] or "gap"
                title = f"The check of {claim.step}, {code_span(claim.command)}, does not pass with the patch"
                faults.append(Objection(id=claim.finding or claim.step, title=title, kind=kind))
                sentence = f"[{faults[-1].id}] {kind.capitalize()}: {title}."
                self.verdict.feedback += with_output(sentence, after.output) + "\n\n"
        for fault in faults:
            if fault.kind != "regression":
                fault.reason = self.run.declined_gaps.get(fault.id, "")
            if fault.reason:
                proof.declined.append(fault)
            else:
                proof.open.append(fault)


def _rival(candidate: Candidate, is_chosen: bool, reproduced: list[Reproduction]) -> Rival:
    pairs = zip(reproduced, candidate.trials)
    results = [claim_proof.of_project(claim, before, after).result() for (claim, before), after in pairs]
    note = candidate.unproved.why if candidate.unproved else ""
    return Rival(step=candidate.step, chosen=is_chosen, checks=results, note=note)
